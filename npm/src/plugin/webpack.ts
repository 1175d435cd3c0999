import { plugin } from './index.js';

export type { PluginOptions } from './optimizer.js';
export default plugin.webpack;
