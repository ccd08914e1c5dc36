// Makes the bundle quick to start: loading and compiling it would be most of a short command.
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { transform } from 'esbuild';

/** What people and schedulers call all day. Compiled code is large, so the other commands go without. */
const EVERYDAY = /^src\/cli\/(main|hook|program|commands\/(run|check|status|step|tick))\.ts$/;

/** Node loads CommonJS several times as fast, and esbuild splits only ES modules. */
export async function asCommonJs(text, target) {
  const { code } = await transform(text, {
    platform: 'node',
    target,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    // Names and short lines stay, so that a stack trace can still be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
  // These two helpers would copy every name of a module, for each file that imports it.
  return code
    .replace(/__toCommonJS\d*\(\s*stdin_exports\)/, 'stdin_exports')
    .replace(/__toESM\d*\(\s*(require\(\s*"node:[\w/]+"\))\)/g, '({__proto__:$1,default:$1})');
}

/** Keeps V8's code for the chunks that everyday commands load. `outputs` is esbuild's account of all chunks. */
export function precompile(outputs, { compiledFile, scriptOf, sealed }) {
  const files = new Set(Object.keys(outputs).filter((file) => EVERYDAY.test(outputs[file].entryPoint)));
  for (const file of files) {
    for (const one of outputs[file].imports) if (one.kind === 'import-statement' && !one.external) files.add(one.path);
  }
  for (const file of files) {
    // V8 compiles a function only once it is called. Most of a dependency's never are.
    const isOwn = Object.keys(outputs[file].inputs).some((input) => input.startsWith('src/'));
    v8.setFlagsFromString(isOwn ? '--no-lazy' : '--lazy');
    const script = scriptOf('dist', path.basename(file));
    // It refuses code that was saved under other flags than its own.
    v8.setFlagsFromString('--lazy');
    const compiled = compiledFile('dist', path.basename(file));
    fs.mkdirSync(path.dirname(compiled), { recursive: true });
    fs.writeFileSync(compiled, sealed('dist', path.basename(file), script.createCachedData()));
  }
}
