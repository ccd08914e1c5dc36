// Reads the public surface out of the source: what commander, zod and the type checker know of it.
import { vi } from 'vitest';
import { jsonSchema } from '../../src/loop-file/schema.ts';

/** Every command that does something, with its full name. */
export async function commands() {
  vi.stubGlobal('PAWL_VERSION', '0');
  const { program } = await import('../../src/cli/program.ts');
  const below = (parent, prefix) =>
    parent.commands.flatMap((command) => {
      const name = `${prefix}${command.name()}`;
      return command.commands.length > 0 ? below(command, `${name} `) : { name, command };
    });
  return below(program(), '');
}

/** Every key of a loop file, with the forms that its value may take. `NAME` stands for a name of the user's. */
export function keys() {
  const found = new Map();
  function visit(schema, key) {
    const entry = found.get(key) ?? { key, forms: new Set() };
    found.set(key, entry);
    entry.description ??= schema.description;
    for (const form of schema.anyOf ?? []) visit(form, key);
    const values = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
    for (const form of values?.map((value) => JSON.stringify(value)) ?? [schema.type ?? []].flat())
      entry.forms.add(form);
    if (schema.items) visit(schema.items, `${key}[]`);
    if (schema.additionalProperties) visit(schema.additionalProperties, `${key}.NAME`);
    for (const [name, inner] of Object.entries(schema.properties ?? {})) visit(inner, key ? `${key}.${name}` : name);
  }
  visit(jsonSchema(), '');
  return [...found.values()].filter(({ key }) => key);
}
