// The temporary folder through which a trial and its hook talk.

import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Side = 'before' | 'after';
export type Phase = 'record' | Side;

export interface Task {
  phase: Phase;
  modules: string;
  profiles: string;
  log: string;
}

export type Event =
  | { kind: 'read'; file: string }
  | { kind: 'caught'; digest: string; script: string | undefined }
  | { kind: 'exchanged'; digest: string };

const HOOK = join(import.meta.dirname, 'hook', 'index.cjs');

export class Workspace {
  readonly #folder = mkdtempSync(join(tmpdir(), 'wasm-simd-try-'));
  readonly #profiles = this.path('profiles');
  readonly #log = this.path('log');

  constructor() {
    mkdirSync(this.#profiles);
  }

  path(name: string): string {
    return join(this.#folder, name);
  }

  module(digest: string, side: Side): string {
    return this.path(`${digest}.${side}`);
  }

  /** Starts a new log, and gives the script to preload. The task is in it, as a worker may have no environment. */
  prepare(phase: Phase): string {
    const task: Task = { phase, modules: this.#folder, profiles: this.#profiles, log: this.#log };
    const preload = this.path('preload.cjs');
    writeFileSync(this.#log, '');
    writeFileSync(preload, `require(${JSON.stringify(HOOK)}).install(${JSON.stringify(task)});\n`);
    return preload;
  }

  events(): Event[] {
    const lines = readFileSync(this.#log, 'utf8').split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  profiles(): string[] {
    return readdirSync(this.#profiles).map((name) => join(this.#profiles, name));
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
