// Gives webpack the improved module before it inlines, parses or hashes it.

import type { LoaderContext } from 'webpack';
import { SCRIPT_FILE, withEmbeddedImproved } from './embedded.js';
import type { Optimizer } from './optimizer.js';

export const raw = true;

export default function load(this: LoaderContext<{ optimizer: Optimizer }>, contents: Buffer): void {
  const { optimizer } = this.getOptions();
  const done = this.async();
  if (SCRIPT_FILE.test(this.resourcePath)) {
    withEmbeddedImproved(contents.toString(), this.resourcePath, optimizer).then(
      (edited) => done(null, edited?.code ?? contents, this.sourceMap ? edited?.map.toString() : undefined),
      done,
    );
  } else {
    optimizer.improved(contents, this.resourcePath).then((module) => done(null, Buffer.from(module ?? contents)), done);
  }
}
