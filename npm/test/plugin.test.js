import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import { rollup } from 'rollup';
import * as vite from 'vite';
import webpack from 'webpack';
import { ARGON2, COMMAND, folderWith, installed, LANES_JOB, LANES_RESULT, lanes, stdoutOf } from './support.js';

const module = lanes();
const optimized = stdoutOf(COMMAND, ['-'], { input: module });

/** Prints, for an emitted file and for a dependency's string, the module that it got and what that computes. */
const app = (wasm) => ({
  'lanes.wasm': wasm,
  'node_modules/dependency/index.js': `export default "${module.toString('base64')}";`,
  'main.js': `
    import file from './lanes.wasm';
    import base64 from './node_modules/dependency/index.js';
    const read = (path) => process.getBuiltinModule('fs').readFileSync(path);
    const emitted = file.startsWith('data:') ? Buffer.from(file.split(',')[1], 'base64') : read(file.split('/').pop());
    for (const bytes of [emitted, Buffer.from(base64, 'base64')]) {
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
      console.log(bytes.toString('hex'), ${LANES_JOB});
    }`,
});

const emitsWasm = {
  load(id) {
    if (!id.endsWith('.wasm')) return null;
    const reference = this.emitFile({ type: 'asset', name: 'lanes.wasm', source: readFileSync(id) });
    return `export default import.meta.ROLLUP_FILE_URL_${reference}`;
  },
};

const withEsbuild = (loader) => (root, outdir, plugins) =>
  esbuild.build({
    entryPoints: [join(root, 'main.js')],
    bundle: true,
    loader: { '.wasm': loader },
    entryNames: '[name]-[hash]',
    logLevel: 'silent',
    outdir,
    plugins,
  });

const withWebpack = (type) => async (context, path, plugins) => {
  const stats = await promisify(webpack)({
    mode: 'production',
    context,
    entry: './main.js',
    output: { path, publicPath: '', filename: 'main-[contenthash].js' },
    module: { rules: [{ test: /\.wasm$/, type }] },
    optimization: { minimize: false },
    plugins,
  });
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
};

const withVite = (assetsInlineLimit) => (root, outDir, plugins) =>
  vite.build({
    root,
    logLevel: 'silent',
    resolve: { alias: { './lanes.wasm': join(root, 'lanes.wasm?url') } },
    build: { outDir, assetsDir: '', assetsInlineLimit, rollupOptions: { input: join(root, 'main.js') } },
    plugins,
  });

async function withRollup(root, dir, plugins) {
  const bundle = await rollup({ input: join(root, 'main.js'), plugins: [...plugins, emitsWasm] });
  await bundle.write({ dir, entryFileNames: '[name]-[hash].js', assetFileNames: '[name]-[hash][extname]' });
}

for (const [bundler, how, build] of [
  ['rollup', 'emitted', withRollup],
  ['vite', 'emitted', withVite(0)],
  ['vite', 'inlined', withVite(1 << 20)],
  ['webpack', 'emitted', withWebpack('asset/resource')],
  ['webpack', 'inlined', withWebpack('asset/inline')],
  ['esbuild', 'emitted', withEsbuild('file')],
  ['esbuild', 'inlined', withEsbuild('dataurl')],
]) {
  const { default: plugin } = await installed(`/${bundler}`);

  test(`${bundler} ships optimized modules under new names: ${how}`, async () => {
    const root = folderWith(app(module));
    const [plain, fast] = [join(root, 'plain'), join(root, 'fast')];
    await build(root, plain, []);
    await build(root, fast, [plugin({ cache: false, quiet: true })]);
    const names = readdirSync(fast);
    assert.equal(names.length, how === 'emitted' ? 2 : 1);
    for (const name of readdirSync(plain)) assert.ok(!names.includes(name), name);
    const printed = stdoutOf('node', [names.find((name) => name.endsWith('.js'))], { cwd: fast });
    assert.equal(printed.toString(), `${optimized.toString('hex')} ${LANES_RESULT}\n`.repeat(2));
  });

  test(`${bundler} fails with the name of a bad module: ${how}`, async () => {
    const root = folderWith(app(module.subarray(0, 400)));
    const building = build(root, join(root, 'out'), [plugin({ cache: false, quiet: true })]);
    await assert.rejects(building, /lanes[\w-]*\.wasm(\?url)?: .*unexpected end/);
  });
}

test('the cache is used for the same options only, and what is excluded stays', async () => {
  const { default: plugin } = await installed('/esbuild');
  const root = folderWith(app(module));
  const cache = join(root, 'cache');
  const entriesAfter = async (options) => {
    await withEsbuild('file')(root, join(root, 'out'), [plugin({ cache, quiet: true, ...options })]);
    return readdirSync(cache).map((name) => statSync(join(cache, name)).ino);
  };
  const first = await entriesAfter({});
  assert.equal(first.length, 1);
  assert.deepEqual(await entriesAfter({}), first);
  assert.deepEqual(await entriesAfter({ exclude: /lanes|dependency/ }), first);
  assert.equal((await entriesAfter({ target: 'jsc' })).length, 2);
});

async function pageInChromium(folder) {
  const types = { js: 'text/javascript', wasm: 'application/wasm', html: 'text/html' };
  const files = readdirSync(folder);
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const name = pathname.slice(1);
    if (name === 'result') server.emit('result', decodeURIComponent(search.slice(1)));
    if (!files.includes(name)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': types[name.split('.').pop()] }).end(readFileSync(join(folder, name)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'];
  flags.push('--disable-background-networking', '--disable-component-update', `--user-data-dir=${folderWith({})}`);
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const url = `http://127.0.0.1:${server.address().port}/index.html`;
  const browser = execFile('chromium', [...flags, url], { timeout: 120_000 }, (error) =>
    server.emit('result', `Chromium ended: ${error}`),
  );
  const [result] = await once(server, 'result');
  browser.kill();
  server.close().closeAllConnections();
  return result;
}

test('a Vite app runs a published module in Chromium, and one of its own in a worker', async () => {
  const { default: plugin } = await installed('/vite');
  const root = folderWith({
    'index.html': '<script type="module" src="./main.js"></script>',
    'lanes.wasm': module,
    'worker.js': `
      WebAssembly.instantiateStreaming(fetch(new URL('./lanes.wasm', import.meta.url)))
        .then(({ instance: { exports } }) => postMessage(${LANES_JOB}));`,
    'main.js': `
      import url from '@phi-ag/argon2/argon2.wasm?url';
      import initialize from '@phi-ag/argon2/fetch';
      new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = async ({ data }) => {
        const { encoded } = (await initialize(url)).hash('password', { salt: new Uint8Array(16), memoryCost: 1024 });
        fetch('/result?' + encodeURIComponent(data + ' ' + encoded));
      };`,
  });
  const build = async (name, plugins) => {
    const outDir = join(root, name);
    await vite.build({ root, logLevel: 'silent', build: { outDir, assetsDir: '', assetsInlineLimit: 0 }, plugins });
    const modules = readdirSync(outDir).filter((name) => name.endsWith('.wasm'));
    const contents = modules.map((name) => readFileSync(join(outDir, name)));
    return { modules, contents, result: await pageInChromium(outDir) };
  };
  const plain = await build('plain', []);
  const fast = await build('fast', [plugin({ cache: false, quiet: true })]);
  assert.match(fast.result, new RegExp(`^${LANES_RESULT} \\$argon2id\\$`));
  assert.equal(fast.result, plain.result);
  assert.deepEqual(fast.contents, [stdoutOf(COMMAND, [ARGON2]), optimized]);
  for (const name of plain.modules) assert.ok(!fast.modules.includes(name), name);
});
