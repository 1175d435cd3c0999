import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { speedupOf } from '../dist/try/speedup.js';
import { folderWith, LANES_JOB, LANES_RESULT, lanes, run, stdoutOf, TRY } from './support.js';

const module = lanes();

const job = (bytes, end) => `
  import fs from 'node:fs';
  import { parentPort } from 'node:worker_threads';
  const bytes = ${bytes};
  const { exports } = (await WebAssembly.instantiate(bytes)).instance;
  globalThis.trips = 3000;
  const result = ${LANES_JOB};
  ${end}`;
const fromFile = (end) => job(`fs.readFileSync('my lanes.wasm')`, end);

function trial(files, words = ['--runs', '2', '--', 'node', 'app.js']) {
  const cwd = folderWith({ 'my lanes.wasm': module, ...files });
  const { status, stdout, stderr } = run(TRY, words, { cwd });
  return { cwd, status, printed: stdout + stderr };
}

test('reports on a module from a file, changes nothing, and prints a command that works', () => {
  const app = fromFile('console.log(result, process.hrtime.bigint())');
  const { cwd, status, printed } = trial({ 'app.js': app }, ['--runs=2', '--target', 'v8', '--', 'node', 'app.js']);
  assert.equal(status, 0, printed);
  assert.match(printed, /function 0 spread_and: \d+ /);
  assert.match(printed, /Speedup: \d.*95% interval/);
  assert.match(printed, /stdout: the same, ignoring what already differs between plain runs in 1 line/);
  assert.deepEqual(readdirSync(cwd), ['app.js', 'my lanes.wasm', 'wasm-profile.json.gz']);
  assert.deepEqual(readFileSync(join(cwd, 'my lanes.wasm')), module);

  stdoutOf('sh', ['-c', printed.match(/npx wasm-simd-opt .*--target=v8.*/)[0].replace('npx', '')], {
    cwd,
    env: { ...process.env, PATH: `${join(TRY, '..')}:${process.env.PATH}` },
  });
  assert.notDeepEqual(readFileSync(join(cwd, 'my lanes.wasm')), module);
  assert.match(stdoutOf('node', ['app.js'], { cwd }).toString(), new RegExp(`^${LANES_RESULT} `));
});

test('catches and profiles a string in a worker that is terminated', () => {
  const end = 'parentPort.postMessage(result); setInterval(() => {}, 1000);';
  const { status, printed } = trial({
    'worker.js': job(`Buffer.from('${module.toString('base64')}', 'base64')`, end),
    'app.js': `
      import { Worker } from 'node:worker_threads';
      const worker = new Worker('./worker.js').on('message', (result) => (console.log(result), worker.terminate()));`,
  });
  assert.equal(status, 0, printed);
  assert.match(printed, /a module loaded by worker\.js: made.*function 0 spread_and.*stdout: the same\n/s);
});

/** A program can tell that it got another module by a function's place in a stack trace. */
const TRAP_PLACE = `(() => { try { exports.min_ladder(-1, 0, 0, 4) } catch (e) { return e.stack.match(/0x\\w+/)[0] } })()`;

test('sees a difference beside a timing', () => {
  const { status, printed } = trial({ 'app.js': fromFile(`console.log(process.hrtime.bigint(), ${TRAP_PLACE})`) });
  assert.equal(status, 3, printed);
  assert.match(printed, /stdout: DIFFERENT/);
  assert.doesNotMatch(printed, /To keep it/);
});

test('says why there is nothing to try', () => {
  for (const [app, words, status, message] of [
    ['console.error("oh\\x1b"); process.exit(7)', undefined, 1, /fails before anything.*status 7\n {2}oh\\u\{1b\}/],
    ['', undefined, 1, /loaded no WebAssembly/],
    ['', ['--', './absent'], 1, /cannot run \.\/absent: not found/],
    ['', ['--target', 'z80', '--', 'node', 'app.js'], 2, /z80/],
    ['', [], 2, /no command/],
  ]) {
    const ran = trial({ 'app.js': app }, words);
    assert.equal(ran.status, status, ran.printed);
    assert.match(ran.printed, message);
  }
});

test('the interval is that of a paired t-test on logarithms', () => {
  const { ratio, low, high } = speedupOf([1, 2, 3].map((log) => ({ before: Math.exp(log), after: 1 })));
  assert.deepEqual(
    [low, ratio, high].map((bound) => Math.log(bound).toFixed(2)),
    ['-0.48', '2.00', '4.48'],
  );
});
