// Builds dist/: the command and the library with every dependency inside, their types, and the loop file's schema.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { asCommonJs, precompile } from './chunks.js';

const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));

/** `import text from './file?raw'`, as vitest has it. */
const raw = {
  name: 'raw',
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, (file) => ({
      path: path.resolve(file.resolveDir, file.path.replace('?raw', '')),
      suffix: '?raw',
    }));
    bundler.onLoad({ filter: /./ }, (file) =>
      file.suffix === '?raw' ? { contents: fs.readFileSync(file.path), loader: 'text' } : undefined,
    );
  },
};

const options = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  logLevel: 'warning',
  // Its main file finds its parts in a way that cannot be bundled.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

// The dashboard's page becomes text in the one chunk that `pawl ui` loads.
const page = await build({
  entryPoints: ['src/dashboard/page/main.tsx'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  format: 'esm',
  write: false,
  metafile: true,
  logLevel: 'warning',
});
const [script, style] = ['.js', '.css'].map((end) => page.outputFiles.find((file) => file.path.endsWith(end)).text);

fs.rmSync('dist', { recursive: true, force: true });
const { metafile, outputFiles } = await build({
  ...options,
  entryPoints: { main: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist/chunks',
  splitting: true,
  minifySyntax: true,
  write: false,
  define: {
    PAWL_VERSION: JSON.stringify(version),
    PAWL_SCRIPT: JSON.stringify(script),
    PAWL_STYLE: JSON.stringify(style),
  },
  plugins: [raw],
  metafile: true,
});

fs.mkdirSync('dist/chunks', { recursive: true });
await Promise.all(
  outputFiles.map(async (file) => fs.writeFileSync(file.path, await asCommonJs(file.text, options.target))),
);
fs.writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
fs.writeFileSync('dist/index.js', "module.exports = require('./chunks/index.js');\n");
await build({ ...options, entryPoints: ['src/cli/launch.ts'], outfile: 'dist/cli.js', format: 'cjs' });

/** A file of the source that the build itself needs. */
async function imported(file) {
  const outfile = path.resolve('dist', `${path.basename(file)}.mjs`);
  await build({ ...options, entryPoints: [file], outfile });
  return import(pathToFileURL(outfile)).finally(() => fs.rmSync(outfile));
}

precompile(metafile.outputs, await imported('src/cli/compiled.ts'));
const { jsonSchema } = await imported('src/loop-file/schema.ts');
fs.writeFileSync('dist/loop.schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);

// Bundled code keeps its licences.
const packages = new Set(
  Object.keys({ ...metafile.inputs, ...page.metafile.inputs }).flatMap(
    (file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  ),
);
const notices = [...packages].sort().map((folder) => {
  const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const text = licence ? fs.readFileSync(path.join(folder, licence), 'utf8') : `Licence: ${manifest.license}`;
  return `${manifest.name} ${manifest.version}\n\n${text.trim()}\n`;
});
fs.writeFileSync('dist/LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

const tsc = ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly', '--noCheck'];
execFileSync(process.execPath, tsc, { stdio: 'inherit' });
fs.writeFileSync('dist/types/package.json', '{ "type": "module" }\n');
