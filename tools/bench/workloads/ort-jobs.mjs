// The jobs of ort117.mjs and ort117-jsep.mjs: small ONNX models, written as protobuf here, one part each.
import { bench, rng } from './lib.mjs';

const varint = (n) => {
  const out = [];
  for (n = BigInt.asUintN(64, BigInt(n)); n > 127n; n >>= 7n) out.push(Number(n & 127n) | 128);
  return Buffer.from([...out, Number(n)]);
};
const int = (field, n) => Buffer.concat([varint(field << 3), varint(n)]);
const message = (field, ...parts) => {
  const body = Buffer.concat(parts.flat().map((p) => Buffer.from(p)));
  return Buffer.concat([varint((field << 3) | 2), varint(body.length), body]);
};
const TYPES = { float32: [1, Float32Array], uint8: [2, Uint8Array], int8: [3, Int8Array], int16: [5, Int16Array], int32: [6, Int32Array], int64: [7, BigInt64Array], bool: [9, Uint8Array] };
const attribute = ([name, v]) => message(5, message(1, name), Array.isArray(v) ? [...v.map((x) => int(8, x)), int(20, 7)] : typeof v === 'string' ? [message(4, v), int(20, 3)] : [int(3, v), int(20, 2)]);

const random = rng(13);
const RANDOM = { float32: () => random() * 2 - 1, uint8: () => random() * 256, int8: () => random() * 128 - 64, int16: () => random() * 60000 - 30000, int32: () => random() * 2e6 - 1e6, bool: () => random() * 2 };
/** A graph input, filled with random values. */
const input = (type, dims, next = RANDOM[type]) => ({ type, dims, data: TYPES[type][1].from({ length: dims.reduce((a, b) => a * b, 1) }, next) });
const weights = (type, dims) => ({ ...input(type, dims), constant: true });
const scalar = (type, value) => ({ ...input(type, [], () => value), constant: true });
const floats = (...v) => ({ ...input('float32', [v.length], (_, i) => v[i]), constant: true });
const op = (type, inputs, attributes = {}) => ({ op: type, inputs, attributes });

function model(root, outputType) {
  const graph = [message(2, 'g')], feeds = {}, names = new Map();
  const visit = (x) => {
    if (!x) return '';
    if (names.has(x)) return names.get(x);
    const name = `v${names.size}`;
    names.set(x, name);
    if (x.op) graph.push(message(1, x.inputs.map((i) => message(1, visit(i))), message(2, name), message(4, x.op), Object.entries(x.attributes).map(attribute)));
    else if (x.constant) graph.push(message(5, x.dims.map((d) => int(1, d)), int(2, TYPES[x.type][0]), message(8, name), message(9, x.data.buffer)));
    else {
      graph.push(message(11, message(1, name), message(2, message(1, int(1, TYPES[x.type][0]), message(2, x.dims.map((d) => message(1, int(1, d))))))));
      feeds[name] = x;
    }
    return name;
  };
  const output = visit(root);
  graph.push(message(12, message(1, output), message(2, message(1, int(1, TYPES[outputType][0])))));
  return { bytes: new Uint8Array(Buffer.concat([int(1, 8), message(7, graph), message(8, int(2, 17))])), feeds, output };
}

function models() {
  const big = [1, 4, 512, 512], f = input('float32', big), g = input('float32', big), u = input('uint8', big), v = input('uint8', big);
  const i8 = input('int8', big), i16 = input('int16', big), i32 = input('int32', big), mask = input('bool', big);
  const positive = input('float32', big, () => random() * 255), feature = [1, 32, 56, 56];
  const q = (scale, zero, type = 'uint8') => [scalar('float32', scale), scalar(type, zero)];
  const cast = (x, to) => [op('Cast', [x], { to: TYPES[to][0] }), to], pads = [1, 1, 1, 1], pool = { kernel_shape: [3, 3], strides: [2, 2] };
  const qconv = (x, dims, attributes) => op('QLinearConv', [x, ...q(0.02, 128), weights('int8', dims), ...q(0.002, 0, 'int8'), ...q(0.02, 128)], attributes);
  let net = qconv(op('QuantizeLinear', [input('float32', [1, 3, 224, 224]), ...q(0.01, 128)]), [16, 3, 3, 3], { pads, strides: [2, 2] });
  for (const c of [16, 32, 64]) net = qconv(qconv(net, [c, 1, 3, 3], { pads, group: c, strides: [2, 2] }), [2 * c, c, 1, 1]);
  return {
    'quantized-net': [op('DequantizeLinear', [op('MaxPool', [net], pool), ...q(0.02, 128)]), 'float32'],
    'Conv-f32': [op('Conv', [input('float32', feature), weights('float32', [32, 32, 3, 3])], { pads }), 'float32'],
    'QLinearConv-u8': [qconv(input('uint8', feature), [32, 32, 3, 3], { pads }), 'uint8'],
    'QLinearConv-depthwise-u8': [qconv(input('uint8', [1, 64, 112, 112]), [64, 1, 3, 3], { pads, group: 64 }), 'uint8'],
    'MatMulInteger-u8': [op('MatMulInteger', [input('uint8', [128, 384]), weights('int8', [384, 384])]), 'int32'],
    'QuantizeLinear-u8': [op('QuantizeLinear', [f, ...q(0.01, 128)]), 'uint8'],
    'DequantizeLinear-u8': [op('DequantizeLinear', [u, ...q(0.01, 128)]), 'float32'],
    'Cast-f32-u8': cast(positive, 'uint8'),
    'Cast-u8-f32': cast(u, 'float32'),
    'Cast-i32-u8': cast(i32, 'uint8'),
    'Cast-i32-i16': cast(i32, 'int16'),
    'Cast-i16-i8': cast(i16, 'int8'),
    'Cast-i32-i64': cast(i32, 'int64'),
    'Cast-f32-bool': cast(f, 'bool'),
    'ReduceMin-u8': [op('ReduceMin', [u], { axes: [3] }), 'uint8'],
    'ReduceMax-u8': [op('ReduceMax', [u], { axes: [3] }), 'uint8'],
    'ReduceMax-i8': [op('ReduceMax', [i8], { axes: [3] }), 'int8'],
    'ReduceMin-i32': [op('ReduceMin', [i32], { axes: [3] }), 'int32'],
    'ReduceMax-f32': [op('ReduceMax', [f], { axes: [3] }), 'float32'],
    'Transpose-u8': [op('Transpose', [input('uint8', [1, 64, 128, 128])], { perm: [0, 2, 3, 1] }), 'uint8'],
    'Transpose-f32': [op('Transpose', [input('float32', [1, 64, 128, 128])], { perm: [0, 2, 3, 1] }), 'float32'],
    'Greater-f32': [op('Greater', [f, g]), 'bool'],
    'Equal-i32': [op('Equal', [i32, scalar('int32', i32.data[99])]), 'bool'],
    'Where-f32': [op('Where', [mask, f, g]), 'float32'],
    'Where-u8': [op('Where', [mask, u, v]), 'uint8'],
    'Clip-f32': [op('Clip', [f, scalar('float32', 0), scalar('float32', 0.5)]), 'float32'],
    'Clip-u8': [op('Clip', [u, scalar('uint8', 16), scalar('uint8', 235)]), 'uint8'],
    'MaxPool-u8': [op('MaxPool', [u], pool), 'uint8'],
    'Resize-u8': [op('Resize', [u, null, floats(1, 1, 0.75, 0.75)], { mode: 'linear' }), 'uint8'],
    'Softmax-f32': [op('Softmax', [f]), 'float32'],
  };
}

export async function run(ort) {
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = 'error';
  const jobs = {};
  for (const [name, [root, type]] of Object.entries(models())) {
    const { bytes, feeds, output } = model(root, type);
    const session = await ort.InferenceSession.create(bytes, { executionProviders: ['wasm'] });
    const tensors = Object.fromEntries(Object.entries(feeds).map(([k, x]) => [k, new ort.Tensor(x.type, x.data, x.dims)]));
    jobs[name] = async () => (await session.run(tensors))[output].data;
  }
  await bench(jobs, { warmup: 5, reps: 12 });
}
