// vips-jxl.wasm: encode and decode JPEG XL on two threads. It is a side module of wasm-vips, on a shared memory.
import Vips from 'wasm-vips';
import { bench, picture, wasmPath } from './lib.mjs';

const vips = await Vips({
  dynamicLibraries: ['vips-jxl.wasm'],
  locateFile: (name, folder) => (name === 'vips-jxl.wasm' ? wasmPath : folder + name),
});
vips.concurrency(2);
vips.Cache.max(0); // else a repetition would only look up the first one's result
const width = 1024, height = 768;
const image = vips.Image.newFromMemory(picture(width, height, 3), width, height, 3, 'uchar').copy({ interpretation: 'srgb' });
const encode = () => image.jxlsaveBuffer({ distance: 1, effort: 5 }), encoded = encode();
await bench({ encode, decode: () => vips.Image.jxlloadBuffer(encoded).writeToMemory() }, { warmup: 1, reps: 4 });
