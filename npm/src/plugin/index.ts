// One plugin for four bundlers. unplugin's shared hooks carry only text, so each bundler gets hooks of its own.

import { createUnplugin, type UnpluginInstance } from 'unplugin';
import type { Plugin as VitePlugin } from 'vite';
import { setUpEsbuild } from './esbuild-setup.js';
import { Optimizer, type PluginOptions } from './optimizer.js';
import { rollupHooks } from './rollup-hooks.js';
import { setUpWebpack } from './webpack-setup.js';

const name = 'wasm-simd-opt';

export const plugin: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin((options) => {
  const optimizer = new Optimizer(options);
  const rollup = rollupHooks(optimizer);
  // Vite has the same hooks, under types of its own.
  const vite = { ...(rollup as unknown as Partial<VitePlugin>), name };
  return {
    name,
    rollup,
    // Each worker is a build of its own.
    vite: { ...vite, apply: 'build', config: () => ({ worker: { plugins: () => [vite] } }) },
    webpack: (compiler) => setUpWebpack(compiler, optimizer),
    esbuild: { setup: (build) => setUpEsbuild(build, optimizer) },
  };
});
