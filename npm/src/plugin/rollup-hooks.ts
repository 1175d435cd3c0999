// For Rollup and Vite. They name an asset as it is emitted, and no hook sees it before that. So an improved module is
// emitted anew, which gives it the hash of its own bytes, and takes the old one's place in every file.

import { basename } from 'node:path/posix';
import type { NormalizedOutputOptions, OutputAsset, OutputBundle, Plugin, PluginContext } from 'rollup';
import { isModule } from '../modules.js';
import { BASE64_HEADER, withEmbeddedImproved } from './embedded.js';
import type { Optimizer } from './optimizer.js';

/** An asset that was emitted under a fixed file name has no other names. */
function isHashed(asset: OutputAsset, { assetFileNames }: NormalizedOutputOptions): boolean {
  const pattern = typeof assetFileNames === 'function' ? assetFileNames(asset) : assetFileNames;
  return asset.names.length > 0 && pattern.includes('[hash');
}

/** The names are equally long, so source maps stay right. */
function renameEverywhere(bundle: OutputBundle, from: string, to: string): void {
  const renamed = (text: string) =>
    [String, encodeURI].reduce(
      (text, spell) => text.replaceAll(spell(basename(from)), () => spell(basename(to))),
      text,
    );
  for (const file of Object.values(bundle)) {
    if (file.type === 'chunk') {
      file.code = renamed(file.code);
      // Vite makes its manifest of these.
      const assets = (file as { viteMetadata?: { importedAssets: Set<string> } }).viteMetadata?.importedAssets;
      if (assets?.delete(from)) assets.add(to);
    } else if (typeof file.source === 'string') {
      file.source = renamed(file.source);
    }
  }
}

function reemit(context: PluginContext, bundle: OutputBundle, asset: OutputAsset, source: Uint8Array): void {
  const { fileName, names, originalFileNames } = asset;
  const reference = context.emitFile({ type: 'asset', name: names[0], originalFileName: originalFileNames[0], source });
  delete bundle[fileName];
  renameEverywhere(bundle, fileName, context.getFileName(reference));
}

export function rollupHooks(optimizer: Optimizer) {
  return {
    transform: {
      // After the plugins that inline files.
      order: 'post',
      filter: { code: BASE64_HEADER },
      handler: (code, id) => withEmbeddedImproved(code, id.replace(/^\0/, ''), optimizer),
    },
    // A chunk is hashed with the module's old name in it. That and the fingerprint decide the new one.
    augmentChunkHash: () => optimizer.fingerprint,
    async generateBundle(output, bundle) {
      for (const asset of Object.values(bundle)) {
        if (asset.type !== 'asset' || typeof asset.source === 'string') continue;
        if (!isModule(asset.source) && !asset.fileName.endsWith('.wasm')) continue;
        const improved = await optimizer.improved(asset.source, asset.originalFileNames[0] ?? asset.fileName);
        if (improved && isHashed(asset, output)) reemit(this, bundle, asset, improved);
        else if (improved) asset.source = improved;
      }
    },
  } satisfies Partial<Plugin>;
}
