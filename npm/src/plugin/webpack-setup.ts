// For webpack.

import { join } from 'node:path';
import type { Compiler } from 'webpack';
import { SCRIPT_FILE } from './embedded.js';
import type { Optimizer } from './optimizer.js';

const LOADER = join(import.meta.dirname, 'webpack-loader.js');

export function setUpWebpack(compiler: Compiler, optimizer: Optimizer): void {
  // The ident is part of the key of webpack's own cache.
  const use = [{ loader: LOADER, ident: `wasm-simd-opt-${optimizer.fingerprint}`, options: { optimizer } }];
  compiler.options.module.rules.push({ test: [/\.wasm$/, SCRIPT_FILE], enforce: 'pre', use });

  // Files that other plugins copy pass no loader. webpack works out real content hashes after this stage.
  const { Compilation, sources } = compiler.webpack;
  compiler.hooks.thisCompilation.tap('wasm-simd-opt', (compilation) => {
    const stage = Compilation.PROCESS_ASSETS_STAGE_OPTIMIZE;
    compilation.hooks.processAssets.tapPromise({ name: 'wasm-simd-opt', stage }, async () => {
      for (const { name, source, info } of compilation.getAssets()) {
        if (!info.copied || !/\.wasm(\?|$)/.test(name)) continue;
        const improved = await optimizer.improved(source.buffer(), info.sourceFilename ?? name);
        if (improved) compilation.updateAsset(name, new sources.RawSource(Buffer.from(improved)));
      }
    });
  });
}
