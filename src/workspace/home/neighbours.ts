import fs from 'node:fs';
import path from 'node:path';
import { isWithin, lstat, parents, real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { entriesOf, isFolder } from '../../system/sandbox/mounts.ts';
import { editableRecords } from '../editable.ts';
import { pathOf, smallText } from './folders.ts';

export const MANIFEST = new RegExp(
  `(^|/)(${[
    /package\.json|pnpm-workspace\.yaml|deno\.jsonc?|[tj]sconfig[^/]*\.json/,
    /Cargo\.toml|go\.(mod|work)|pyproject\.toml|Pipfile|requirements[^/]*\.(txt|in)|environment\.ya?ml/,
    /Gemfile|composer\.json|pubspec\.yaml|mix\.exs|Package\.swift|CMakeLists\.txt/,
    /pom\.xml|settings\.gradle(\.kts)?|[^/]*\.[cf]sproj/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
);
const PATH = /(?<=^|[\s"'=:>(]|file:\/\/)(?:\.\.|~)?\/[^\s"'<>,;()[\]*#]+/gm;
/** What tools look for in the folders above a project. */
const ABOVE =
  /\/(node_modules|package\.json|Cargo\.(toml|lock)|go\.work(\.sum)?|rust-toolchain(\.toml)?|\.(tool-versions|nvmrc|editorconfig|\w+-version)|\.?mise\.toml)$/;

/** What may lead out of a project: its manifests and links, and the paths that its code names. */
export interface References {
  files: [file: string, isLink: boolean][];
  named: string[];
}

/** Finds the folders outside a project that it depends on, and those that they depend on. */
export class Neighbours {
  /** As they are reached. */
  readonly found = new Set<string>();
  /** Those that are reached by a relative path, which leads elsewhere from a copy. */
  readonly relative = new Set<string>();

  constructor(
    private readonly project: string,
    private readonly env: Env,
    private readonly mayShow: (file: string) => boolean,
  ) {
    this.addAbove(project);
  }

  /** It reads the user's own project, never a maker's files. */
  addProject({ files, named }: References): void {
    for (const [file, isLink] of files) this.addFile(path.join(this.project, file), isLink);
    for (const place of named) this.addNamed(path.relative(this.project, place), this.project);
  }

  /** One that is neither a manifest nor a link is passed over. */
  private addFile(file: string, isLink: boolean): void {
    if (isLink) this.addLink(file);
    else if (MANIFEST.test(file)) this.addNamedIn(file);
  }

  /** A folder of installed packages, where a neighbour is a link or an editable install. */
  addInstalled(folder: string): void {
    const linked = path.basename(folder) === 'node_modules' ? entriesOf(folder) : [];
    const packages = linked.flatMap((one) => (path.basename(one).startsWith('@') ? entriesOf(one) : one));
    const vendored = path.basename(folder) === 'vendor' ? entriesOf(folder).flatMap(entriesOf) : [];
    for (const one of [...packages, ...vendored]) if (lstat(one)?.isSymbolicLink()) this.addLink(one);
    for (const record of editableRecords(folder)) this.addNamedIn(record);
  }

  private addNamedIn(file: string): void {
    for (const word of smallText(file).match(PATH) ?? []) this.addNamed(word, path.dirname(file));
  }

  /** A path as it is written in the folder `from`. */
  private addNamed(word: string, from: string): void {
    const file = pathOf(word, from, this.env);
    this.add(file);
    if (!/^[/~]/.test(word) && this.found.has(file)) this.relative.add(file);
  }

  private addLink(link: string): void {
    this.add(link);
    const target = this.found.has(link) && lstat(link)?.isSymbolicLink() ? fs.readlinkSync(link) : '/';
    if (!path.isAbsolute(target)) this.relative.add(path.resolve(path.dirname(link), target));
  }

  private add(file: string): void {
    const place = real(file);
    if (!place || this.found.has(file) || isWithin(this.project, place) || isWithin(place, this.project)) return;
    if (!this.mayShow(place)) return;
    const isNew = ![...this.found].some((one) => real(one) === place);
    this.found.add(file);
    if (!isNew || !isFolder(place)) return;
    for (const entry of entriesOf(place)) this.addFile(entry, false);
    this.addInstalled(path.join(place, 'node_modules'));
    this.addAbove(place);
  }

  private addAbove(folder: string): void {
    const above = parents(folder).filter(Boolean).flatMap(entriesOf);
    for (const file of above.filter((one) => ABOVE.test(one) && this.mayShow(one) && !this.found.has(one))) {
      this.found.add(file);
      this.relative.add(file);
      if (/\/(Cargo\.toml|go\.work)$/.test(file)) this.addMembers(file);
    }
  }

  /** A workspace cannot be loaded without its other members. */
  private addMembers(file: string): void {
    const text = smallText(file);
    const listed = file.endsWith('.work') ? text : (/^members\s*=\s*\[([^\]]*)/m.exec(text)?.[1] ?? '');
    for (const word of listed.match(/(?<=")[^",\s]+(?=")|\.\/\S+/g) ?? []) {
      const member = path.resolve(path.dirname(file), word);
      for (const one of member.endsWith('/*') ? entriesOf(path.dirname(member)) : [member])
        this.addNamed(path.relative(path.dirname(file), one), path.dirname(file));
    }
  }
}
