// Profiles a process and its workers. Not every Node takes `--cpu-prof` from NODE_OPTIONS.

import fs = require('node:fs');
import inspector = require('node:inspector');
import modules = require('node:module');
import path = require('node:path');
import threads = require('node:worker_threads');

function profileMainThread(folder: string): void {
  const session = new inspector.Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.start');
  process.on('exit', () =>
    session.post('Profiler.stop', (error, result) => {
      if (!error) fs.writeFileSync(path.join(folder, `${process.pid}.cpuprofile`), JSON.stringify(result.profile));
    }),
  );
}

/** A worker that is terminated runs no handler, but Node still writes the profile that a flag asked for. */
function profileWorkers(folder: string): void {
  const flags = ['--cpu-prof', `--cpu-prof-dir=${folder}`];
  const Worker = new Proxy(threads.Worker, {
    construct(target, [script, options], subclass) {
      const start = (execArgv: string[]) => Reflect.construct(target, [script, { ...options, execArgv }], subclass);
      try {
        return start([...(options?.execArgv ?? process.execArgv), ...flags]);
      } catch (error) {
        // V8's flags cannot be given to a worker, and hold for the whole process anyway.
        if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_INVALID_EXEC_ARGV' || options?.execArgv) throw error;
        return start(flags);
      }
    },
  });
  Object.assign(threads, { Worker });
  modules.syncBuiltinESMExports();
}

function record(folder: string): void {
  if (threads.isMainThread) profileMainThread(folder);
  profileWorkers(folder);
}

export = { record };
