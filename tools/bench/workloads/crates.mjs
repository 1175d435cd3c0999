// The program in crates/: everyday calls of popular Rust crates, one part for each export run_PART.
import { bench, picture, wasm } from './lib.mjs';

const module = new WebAssembly.Module(wasm), imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module))
  (imports[from] ??= {})[name] = () => { throw new Error(`unexpected call of ${name}`); };
const app = new WebAssembly.Instance(module, imports).exports, width = 512, height = 384;
const pixels = picture(width, height, 4).map((v, i) => (i % 4 === 3 ? 128 + ((i >> 4) & 127) : v));
const at = app.input(pixels.length);
new Uint8Array(app.memory.buffer).set(pixels, at);
app.setup(width, height);
const part = (run) => () => (run(), new Uint8Array(app.memory.buffer, app.out_ptr(), app.out_len()));
const names = Object.keys(app).filter((name) => name.startsWith('run_'));
await bench(Object.fromEntries(names.map((name) => [name.slice(4), part(app[name])])), { warmup: 2, reps: 10 });
