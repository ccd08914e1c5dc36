import path from 'node:path';
import { entriesIn, parents, real } from '../system/files.ts';
import type { Site } from '../system/site.ts';
import { toml } from './codex-toml.ts';

const SKILL_FOLDERS = ['.agents/skills', '.codex/skills'];

/** Each folder from the root to where Codex starts may have settings, skills and the user's trust of its own. */
export function foldersOf({ cwd }: Site): string[] {
  return cwd ? ['', ...parents(cwd), cwd] : [''];
}

/** The settings that keep Codex from taking configuration, instructions or skills from a site's project. */
export function distrust(site: Site): string[] {
  const folders = foldersOf(site);
  const quoted = (file: string): string => toml(path.join(site.root, file));
  const projects = folders.map((folder) => `${quoted(folder)}={trust_level="untrusted"}`);
  const skills = skillsOf(site.dir, folders).map((file) => `{path=${quoted(file)},enabled=false}`);
  return [
    `projects={${projects.join(',')}}`,
    // Even an untrusted project gets its AGENTS.md and its skills loaded.
    'project_doc_max_bytes=0',
    'skills.include_instructions=false',
    // A skill that is not listed is still loaded when the brief, or a diff in it, says `$name`.
    `skills.config=[${skills.join(',')}]`,
  ];
}

/** The skill files that belong to these folders, relative to `dir`. Like Codex, it follows links. */
function skillsOf(dir: string, folders: string[]): string[] {
  const seen = new Set<string>();
  const search = (folder: string): string[] => {
    const found = real(path.join(dir, folder));
    if (!found || seen.has(found)) return [];
    seen.add(found);
    const entries = entriesIn(found).map(({ name }) => path.join(folder, name));
    return entries.flatMap((entry) => (path.basename(entry) === 'SKILL.md' ? entry : search(entry)));
  };
  return folders.flatMap((folder) => SKILL_FOLDERS.flatMap((skills) => search(path.join(folder, skills))));
}
