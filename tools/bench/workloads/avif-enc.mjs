// avif-enc.wasm: encode a picture as AVIF, at the default speed and at a fast one.
import encode, { init } from '@jsquash/avif/encode.js';
import { bench, picture, wasm } from './lib.mjs';

await init(new WebAssembly.Module(wasm));
const image = (width, height) => ({ width, height, data: picture(width, height, 4) });
const large = image(640, 480), small = image(256, 192);
await bench({
  default: () => encode(small),
  fast: () => encode(large, { speed: 9 }),
}, { warmup: 1, reps: 3 });
