// compile.mjs MODULE: compiles it and prints the time in ms.
import fs from 'node:fs';

const bytes = fs.readFileSync(process.argv[2]), start = performance.now();
new WebAssembly.Module(bytes);
// Not console.log, which makes stdout non-blocking, so that V8's own listing could lose its end.
fs.writeSync(1, `${performance.now() - start}\n`);
