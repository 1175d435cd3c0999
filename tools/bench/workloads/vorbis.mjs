// vorbis.wasm: encode ten seconds of stereo sound as Ogg Vorbis.
import { createEncoder } from 'wasm-media-encoders';
import { bench, rng, wasm } from './lib.mjs';

const sampleRate = 44100, random = rng(3), encoder = await createEncoder('audio/ogg', wasm);
const triangle = (phase) => 4 * Math.abs((phase % 1) - 0.5) - 1;
const channel = (pitch) => Float32Array.from({ length: 10 * sampleRate }, (_, i) => {
  const time = i / sampleRate, note = pitch * (4 + (Math.floor(4 * time) % 5)), decay = 1 - ((4 * time) % 1);
  return decay * (0.4 * triangle(note * time) + 0.2 * triangle(1.5 * note * time) + 0.1 * decay * (random() - 0.5));
});
const samples = [channel(55), channel(66)];
await bench(() => {
  encoder.configure({ sampleRate, channels: 2, vbrQuality: 4, oggSerialNo: 1 });
  return [encoder.encode(samples).slice(), encoder.finalize().slice()];
});
