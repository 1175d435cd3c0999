// For esbuild. The first plugin to load a file keeps it from the others, so only files that change are claimed.

import { readFile } from 'node:fs/promises';
import type { PluginBuild } from 'esbuild';
import { SCRIPT_FILE, withEmbeddedImproved } from './embedded.js';
import type { Optimizer } from './optimizer.js';

export function setUpEsbuild(build: PluginBuild, optimizer: Optimizer): void {
  build.onLoad({ filter: /\.wasm$/, namespace: 'file' }, async ({ path }) => {
    const contents = await optimizer.improved(await readFile(path), path);
    return contents && { contents, loader: 'default' };
  });
  build.onLoad({ filter: SCRIPT_FILE, namespace: 'file' }, async ({ path }) => {
    const edited = await withEmbeddedImproved(await readFile(path, 'utf8'), path, optimizer);
    if (!edited) return undefined;
    const link = build.initialOptions.sourcemap ? `\n//# sourceMappingURL=${edited.map.toUrl()}` : '';
    return { contents: edited.code + link, loader: 'default' };
  });
}
