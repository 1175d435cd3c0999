// Notes which .wasm files a program reads, so that a module can be traced to its file.

import fs = require('node:fs');
import modules = require('node:module');
import path = require('node:path');
import url = require('node:url');

function watch(note: (file: string) => void): void {
  const noting = <Read extends object>(read: Read) =>
    new Proxy(read, {
      apply(target, self, parameters) {
        const [file] = parameters;
        const name = file instanceof URL && file.protocol === 'file:' ? url.fileURLToPath(file) : file;
        if (typeof name === 'string' && name.endsWith('.wasm')) note(path.resolve(name));
        return Reflect.apply(target as () => unknown, self, parameters);
      },
    });
  Object.assign(fs, { readFile: noting(fs.readFile), readFileSync: noting(fs.readFileSync) });
  Object.assign(fs.promises, { readFile: noting(fs.promises.readFile) });
  modules.syncBuiltinESMExports();
}

export = { watch };
