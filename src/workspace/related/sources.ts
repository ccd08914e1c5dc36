import path from 'node:path';

/** Finds the files behind what a runner calls a test's file, which need not be a path from the project's top. */
export class Sources {
  /** The files, by their name without its ending. */
  private readonly places = new Map<string, string[]>();
  private readonly goTests = new Map<string, string[]>();

  constructor(private readonly files: ReadonlyMap<string, unknown>) {
    for (const file of files.keys()) {
      append(this.places, path.posix.parse(file).name, file);
      if (file.endsWith('_test.go')) append(this.goTests, path.posix.dirname(file), file);
    }
  }

  of(name: string): string[] {
    if (this.files.has(name)) return [name];
    // Cargo's tests inside the source are `CRATE src/lib.rs`, and its paths start at the crate.
    const [, crate = '', target] = /^(?:(\S+) )?(\S+\.rs)$/.exec(name) ?? [];
    if (target) return this.ofCrate(crate, target);
    return this.ending(name) ?? this.ofClass(name) ?? this.ofPackage(name) ?? [];
  }

  private ofCrate(crate: string, target: string): string[] {
    const all = this.ending(target) ?? [];
    if (!crate) return all;
    const own = all.filter((file) => file.replaceAll('-', '_').endsWith(`${crate}/${target}`));
    const folders = (own.length > 0 ? own : all).map((file) => `${path.posix.dirname(file)}/`);
    return [...this.files.keys()].filter((file) => file.endsWith('.rs') && folders.some((one) => file.startsWith(one)));
  }

  /** An import path ends in the package's folder, unless the package is the top of its module. */
  private ofPackage(name: string): string[] | undefined {
    const parts = name.split('/');
    for (let start = 0; start < parts.length; start++) {
      const tests = this.goTests.get(parts.slice(start).join('/'));
      if (tests) return tests;
    }
    const folder = [...this.goTests.keys()].find((one) => one.endsWith(`/${parts.at(-1)}`));
    return this.goTests.get(folder ?? '.');
  }

  private ofClass(name: string): string[] | undefined {
    const found = this.places.get(name.replace(/\$.*/, '').split('.').at(-1) ?? '');
    const classes = found?.filter((file) => /\.(java|kt|scala|py|cs|php)$/.test(file));
    return classes?.length ? classes : undefined;
  }

  private ending(name: string): string[] | undefined {
    const tail = name.replace(/^(\.\.?\/)+/, '');
    const found = this.places.get(path.posix.parse(tail).name)?.filter((file) => `/${file}`.endsWith(`/${tail}`));
    return found?.length ? found : undefined;
  }
}

function append(map: Map<string, string[]>, key: string, value: string): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}
