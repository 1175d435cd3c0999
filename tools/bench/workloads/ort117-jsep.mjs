// ort117-jsep.wasm: the WebGPU build of onnxruntime-web 1.17.1 on its CPU provider, see ort-jobs.mjs.
import { require, wasm } from './lib.mjs';
import { run } from './ort-jobs.mjs';

// This build is for browsers only: show it a worker's globals, and hide that this is Node.
Object.defineProperty(process.versions, 'node', { value: undefined });
globalThis.self = globalThis;
globalThis.fetch = async () => new Response(wasm, { headers: { 'Content-Type': 'application/wasm' } });
await run(require('onnxruntime-web-117/webgpu'));
