import assert from 'node:assert/strict';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ARGON2, COMMAND, folderWith, installed, lanes, NATIVE, PLAIN_WEBP, run, stdoutOf, WEBP } from './support.js';

const module = lanes();

/** All that a run prints and leaves behind. */
function outcome(program, words) {
  const cwd = folderWith({ 'a.wasm': module, 'é b.wasm': module, 'bad.wasm': 'precious', 'folder/empty': '' });
  chmodSync(join(cwd, 'a.wasm'), 0o751);
  symlinkSync('a.wasm', join(cwd, 'link.wasm'));
  const ran = run(program, words, { cwd, input: words.includes('-') ? module : undefined });
  const files = readdirSync(cwd).map((name) => {
    const path = join(cwd, name);
    return [name, lstatSync(path).mode, statSync(path).isFile() && readFileSync(path, 'hex')];
  });
  return { ...ran, stdout: ran.stdout.toString('latin1'), files };
}

for (const [status, ...words] of [
  [0, WEBP],
  [0, ARGON2, '-o', 'out.wasm', '--report=json'],
  [0, PLAIN_WEBP, '--enable-simd'],
  [0, '-', '-S'],
  [0, 'a.wasm', '--explain', 'spread_and'],
  [0, 'a.wasm', '-o', 'link.wasm'],
  [0, 'a.wasm', '-o', '/dev/stdout'],
  [0, '--help'],
  [1, '--in-place', 'a.wasm', 'bad.wasm', 'absent.wasm', 'folder', 'é b.wasm'],
  [1, 'a.wasm', '-o', 'absent/out.wasm'],
  [2, 'a.wasm', '-O3'],
  [3, 'a.wasm', '--check'],
]) {
  test(`does as the native command does: ${words.join(' ')}`, () => {
    const ours = outcome(COMMAND, words);
    assert.equal(ours.status, status, ours.stderr);
    assert.deepEqual(ours, outcome(NATIVE, words));
  });
}

test('the API gives the bytes of the command, and names a bad module', async () => {
  const { optimize, optimizeWithReport, OptimizeError } = await installed();
  const { module: output, report } = await optimizeWithReport(module, { target: 'v8' });
  assert.deepEqual(output, stdoutOf(NATIVE, ['-', '--target', 'v8'], { input: module }));
  assert.ok(report.functions.some(({ name }) => name === 'spread_and'));
  await assert.rejects(optimize(module.subarray(0, 99), { name: 'cut.wasm' }), /^OptimizeError: cut\.wasm: /);
  await assert.rejects(optimize(module, { target: 'z80' }), OptimizeError);
  await assert.rejects(optimize(module, { simd: true }), /no option "simd"/);
});
