#!/usr/bin/env node
// Becomes dist/cli.js. It loads the chunks itself, since Node's `require` takes no compiled code from a package.
import path from 'node:path';
import { scriptOf } from './compiled.ts';

const modules = new Map<string, { exports: unknown }>();

function load(request: string): unknown {
  if (!request.startsWith('./')) return require(request);
  if (!modules.has(request)) {
    const chunk = { exports: {} };
    modules.set(request, chunk);
    scriptOf(__dirname, request).runInThisContext()(
      chunk,
      chunk.exports,
      load,
      path.join(__dirname, 'chunks', request),
    );
  }
  return modules.get(request)?.exports;
}

load('./main.js');
