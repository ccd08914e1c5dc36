#!/usr/bin/env node
// Becomes dist/cli.js. It loads the chunks itself, since Node's `require` takes no compiled code from a package.
import { chunkFile, scriptOf } from './compiled.ts';

const modules = new Map<string, { exports: unknown }>();

function load(request: string): unknown {
  if (!request.startsWith('./')) return require(request);
  if (!modules.has(request)) {
    const chunk = { exports: {} };
    modules.set(request, chunk);
    const name = request.slice('./'.length);
    scriptOf(__dirname, name).runInThisContext()(chunk, chunk.exports, load, chunkFile(__dirname, name));
  }
  return modules.get(request)?.exports;
}

load('./main.js');
