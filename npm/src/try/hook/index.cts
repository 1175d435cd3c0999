// Runs first in each process and worker of the command. It is CommonJS, as `--require` reaches workers in every Node.

import crypto = require('node:crypto');
import fs = require('node:fs');
import path = require('node:path');
import engine = require('./engine.cjs');
import profiler = require('./profiler.cjs');
import reads = require('./reads.cjs');

import type { Event, Task } from '../workspace.js' with { 'resolution-mode': 'import' };

const { appendFileSync, existsSync, readFileSync, writeFileSync } = fs;

function install({ phase, modules, profiles, log }: Task): void {
  const note = (event: Event) => appendFileSync(log, `${JSON.stringify(event)}\n`);
  if (phase === 'record') {
    profiler.record(profiles);
    reads.watch((file) => note({ kind: 'read', file }));
  }
  // Before and after take the same steps, so that these cost both the same.
  engine.intercept((module, script) => {
    const digest = crypto.createHash('sha256').update(module).digest('hex');
    const file = path.join(modules, `${digest}.${phase === 'after' ? 'after' : 'before'}`);
    if (phase === 'record') {
      writeFileSync(file, module);
      note({ kind: 'caught', digest, script });
    } else if (existsSync(file)) {
      note({ kind: 'exchanged', digest });
      return readFileSync(file);
    }
    return module;
  });
}

export = { install };
