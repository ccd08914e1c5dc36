// Builds dist/: the command and the library with every dependency inside, their types, and the loop file's schema.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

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

/** Some dependencies are CommonJS, and require Node's own modules. Only a file that does so pays for the means. */
const REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);\n";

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
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  // Every start reads and parses these. Names and short lines stay, so that a stack trace can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  write: false,
  define: {
    PAWL_VERSION: JSON.stringify(version),
    PAWL_SCRIPT: JSON.stringify(script),
    PAWL_STYLE: JSON.stringify(style),
  },
  plugins: [raw],
  metafile: true,
});

const texts = new Map(outputFiles.map((file) => [path.basename(file.path), file.text]));

/** The chunks that a file takes names from, and those that they do. */
function usedBy(name, used = new Set()) {
  for (const [, chunk] of texts.get(name).matchAll(/from\s*"[^"]*\/(chunk-\w+\.js)"/g)) {
    if (!used.has(chunk)) usedBy(chunk, used.add(chunk));
  }
  return used;
}

fs.mkdirSync('dist/chunks', { recursive: true });
for (const { path: file, text } of outputFiles) {
  // A command's file names every chunk below it once more, and Node would resolve each of them again.
  const used = usedBy(path.basename(file));
  const lean = text.replace(/import\s*"[^"]*\/(chunk-\w+\.js)";/g, (line, chunk) => (used.has(chunk) ? '' : line));
  const whole = /typeof\s+require/.test(lean) ? REQUIRE + lean : lean;
  fs.writeFileSync(file, whole, { mode: text.startsWith('#!') ? 0o777 : 0o666 });
}

await build({ ...options, entryPoints: ['src/loop-file/schema.ts'], outfile: 'dist/schema.js' });
const { jsonSchema } = await import('../dist/schema.js');
fs.rmSync('dist/schema.js');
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
