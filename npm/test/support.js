// An installed copy of the tarball, and modules to give it.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** install.js makes it. */
export const PROJECT = inPackage('../target/npm/project');
export const NATIVE = resolve(inPackage('..'), process.env.CARGO_TARGET_DIR ?? 'target', 'debug/wasm-simd-opt');
export const COMMAND = join(PROJECT, 'node_modules/.bin/wasm-simd-opt');
export const TRY = join(PROJECT, 'node_modules/.bin/wasm-simd-try');

export const WEBP = inPackage('node_modules/@jsquash/webp/codec/enc/webp_enc_simd.wasm');
export const PLAIN_WEBP = inPackage('node_modules/@jsquash/webp/codec/enc/webp_enc.wasm');
export const ARGON2 = inPackage('node_modules/@phi-ag/argon2/dist/argon2.wasm');

/** A new folder in the project, with these files. */
export function folderWith(files) {
  const folder = mkdtempSync(join(PROJECT, 'case-'));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

export function run(program, words, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, words, { maxBuffer: 1 << 28, ...options });
  assert.ifError(error);
  return { status, stdout, stderr: stderr.toString() };
}

export function stdoutOf(program, words, options) {
  const { status, stdout, stderr } = run(program, words, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** corpus/lanes.wat, with nothing rewritten. */
export function lanes() {
  const input = readFileSync(inPackage('../corpus/lanes.wat'), 'utf8').replace(/\)\s*$/, '(func $idle))');
  return stdoutOf(COMMAND, ['-', '--only', 'idle'], { input });
}

/** An expression that runs one function of `lanes()`, from `exports`, and gives what it wrote. */
export const LANES_JOB = `(({ memory, spread_and }) => {
  const bytes = new Uint8Array(memory.buffer);
  bytes.set([1, 2, 3, 4], 64);
  for (let trip = 0; trip < (globalThis.trips ?? 1); trip++) spread_and(1 << 19, 64, 0, 1 << 16);
  return new Int32Array(memory.buffer, 1 << 19, 4).join('');
})(exports)`;
export const LANES_RESULT = '1010';

/** The package, as the project's code would import it. */
export const installed = (subpath = '') =>
  import(join(folderWith({ 'entry.mjs': `export * as entry from 'wasm-simd-opt${subpath}';` }), 'entry.mjs')).then(
    ({ entry }) => entry,
  );
