// The system calls that src/cli/system/node.rs imports, under its names for them.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { isatty } from 'node:tty';
import { getSystemErrorMap } from 'node:util';
import { workerData } from 'node:worker_threads';
import { readUpTo, writeAll } from './descriptors.js';
import { type Job, type Outcome, Status } from './job.js';

const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const job: Job = workerData;
export const outcome: Outcome = { status: Status.failed, stdout: [], stderr: [] };

/** As wasm, Rust splits paths only at slashes. */
const slashed = (path: string) => path.replaceAll(sep, '/');

/** Unlike `resolve`, this keeps `link/..`, which is not the same as `.`. */
const within = (folder: string, path: string) =>
  sep === '/' ? (isAbsolute(path) ? path : `${folder}/${path}`) : slashed(resolve(folder, path));

export const code_of = (failure: NodeJS.ErrnoException) => failure.code ?? '';

/** As the native command words it. Node's own message has the path, which the command adds itself. */
export function message_of({ errno, code, message }: NodeJS.ErrnoException): string {
  const text = code === 'EISDIR' ? 'is a directory' : getSystemErrorMap().get(errno ?? 0)?.[1];
  return text && errno ? `${text.charAt(0).toUpperCase()}${text.slice(1)} (os error ${-errno})` : message;
}

export const command_line = () => ['wasm-simd-opt', ...job.words.map(slashed)];

export function set_status(status: number): void {
  outcome.status = status;
}

export const stdout_is_terminal = () => !job.stdin && isatty(STDOUT);
export const stderr_is_terminal = () => !job.stdin && isatty(STDERR);
export const seconds = () => process.uptime();
export const read_stdin = (mostBytes: number) => job.stdin ?? readUpTo(STDIN, mostBytes);

/** The bytes are a view of the module's memory, so what is kept is a copy. */
const writer = (descriptor: number, kept: Uint8Array[]) => (bytes: Uint8Array) =>
  job.stdin ? kept.push(bytes.slice()) : writeAll(descriptor, bytes);
export const write_stdout = writer(STDOUT, outcome.stdout);
export const write_stderr = writer(STDERR, outcome.stderr);

export const absolute = (path: string) => within(process.cwd(), path);
/** Without the slash, `C:` would be that drive's current folder. */
export const canonicalize = (folder: string) => slashed(fs.realpathSync.native(`${folder}/`));
export const follow = (folder: string, link: string) => within(folder, fs.readlinkSync(link));

export function entry(path: string): 'link' | 'file' | 'other' {
  const found = fs.lstatSync(path);
  return found.isSymbolicLink() ? 'link' : found.isFile() ? 'file' : 'other';
}

export const size = (path: string) => fs.statSync(path).size;
export const read = (path: string): Uint8Array => fs.readFileSync(path);
export const append = (path: string, contents: Uint8Array) => fs.appendFileSync(path, contents);
export const rename = (from: string, to: string) => fs.renameSync(from, to);
export const remove = (path: string) => fs.rmSync(path, { force: true });

export function stage(path: string, contents: Uint8Array): string {
  const temporary = `${dirname(path)}/.tmp${randomUUID()}`;
  try {
    fs.writeFileSync(temporary, contents, { flag: 'wx' });
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing) fs.chmodSync(temporary, existing.mode);
    return temporary;
  } catch (error) {
    remove(temporary);
    throw error;
  }
}
