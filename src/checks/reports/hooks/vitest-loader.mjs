// vitest does not export its main class in every version, so the module that defines it is made to hand it over.
export async function load(url, context, next) {
  return expose(url, await next(url, context));
}

export function expose(url, loaded) {
  if (loaded.format !== 'module' || !url.includes('/vitest/dist/')) return loaded;
  const source = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
  if (!/^(class Vitest|var Vitest = class) \{/m.test(source)) return loaded;
  return { ...loaded, source: `${source}\nglobalThis.process.emit('pawl:vitest', Vitest);\n` };
}
