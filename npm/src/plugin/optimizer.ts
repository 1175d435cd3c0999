// Optimizes the modules of a build, each once.

import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { OPTIMIZER } from '../command/run.js';
import { digest, SMALLEST_MODULE_BYTES } from '../modules.js';
import { type Optimized, OptimizeError, optimize } from '../optimize.js';
import { flagsOf, type Options } from '../options.js';
import { cached } from './cache.js';

export interface PluginOptions extends Options {
  /** Leave alone the modules in files whose path matches. */
  exclude?: RegExp;
  /** Where results are kept, or `false`. The default is `node_modules/.cache/wasm-simd-opt`. */
  cache?: string | false;
  /** Print no summaries, only warnings. */
  quiet?: boolean;
}

export class Optimizer {
  readonly #options: Options;
  readonly #exclude: RegExp | undefined;
  readonly #cache: string | false;
  readonly #quiet: boolean;
  readonly #results = new Map<string, Promise<Uint8Array>>();
  /** A bundler may show a module twice, and a second pass would spend the allowance for growth again. */
  readonly #outputs = new Set<string>();
  /** Stands for all but the module that the output depends on. */
  readonly fingerprint: string;

  constructor({ exclude, cache = 'node_modules/.cache/wasm-simd-opt', quiet = false, ...options }: PluginOptions = {}) {
    this.#options = options;
    this.#exclude = exclude;
    this.#cache = cache && resolve(cache);
    this.#quiet = quiet;
    const { profiles = [], ...rest } = options;
    const files = [OPTIMIZER, ...profiles].map((file) => digest(readFileSync(file)));
    this.fingerprint = digest(JSON.stringify([files, flagsOf(rest), String(exclude)]));
  }

  /** Gives `undefined` if the module stays as it is. `file` is the one that holds it. */
  async improved(module: Uint8Array, file: string): Promise<Uint8Array | undefined> {
    const content = digest(module);
    const isExcluded = this.#exclude && file.replaceAll('\\', '/').search(this.#exclude) >= 0;
    const isProbe = module.length < SMALLEST_MODULE_BYTES && WebAssembly.validate(new Uint8Array(module));
    // The bundler's later look at an excluded module may come with another name.
    if (isExcluded) this.#outputs.add(content);
    if (isProbe || this.#outputs.has(content)) return undefined;
    const result = this.#results.get(content) ?? this.#optimize(module, content, relative('', file));
    this.#results.set(content, result);
    const output = await result;
    return Buffer.compare(output, module) === 0 ? undefined : output;
  }

  async #optimize(module: Uint8Array, content: string, name: string): Promise<Uint8Array> {
    const key = digest(content + this.fingerprint);
    const result = await cached(this.#cache, key, () => this.#withOrWithoutProfiles(module, name));
    this.#outputs.add(digest(result.module));
    const start = this.#quiet ? result.summary.search(/^warning: /m) : 0;
    if (start >= 0) process.stderr.write(`[wasm-simd-opt] ${result.summary.slice(start)}`);
    return result.module;
  }

  /** A build has modules that the profiled job did not run. */
  async #withOrWithoutProfiles(module: Uint8Array, name: string): Promise<Optimized> {
    try {
      return await optimize(module, { ...this.#options, name });
    } catch (error) {
      if (!(error instanceof OptimizeError && error.isUnprofiled)) throw error;
      const result = await optimize(module, { ...this.#options, profiles: [], name });
      return { ...result, summary: `${result.summary}warning: optimized without profiles: ${error.message}\n` };
    }
  }
}
