import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../../system/errors.ts';
import { entriesIn } from '../../system/files.ts';
import type { Site } from '../../system/site.ts';
import type { Batch } from './cases.ts';
import { find, freshSince, readReport, walk } from './files.ts';

const JVM_BUILDS = [
  'pom.xml',
  'build.sbt',
  'build.gradle',
  'build.gradle.kts',
  'settings.gradle',
  'settings.gradle.kts',
];
const JVM_REPORTS = {
  target: ['surefire-reports/TEST-*.xml', 'failsafe-reports/TEST-*.xml', 'test-reports/*.xml'],
  build: ['test-results/*/TEST-*.xml'],
};
const NO_MODULES = /^(\..*|src|node_modules)$/;
const MAX_MODULE_DEPTH = 4;
const PHPUNIT_CONFIGS = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'];
const PHPUNIT_LOG = /<junit\s[^>]*outputFile=["']([^"']+)|<log\s(?=[^>]*type=["']junit)[^>]*target=["']([^"']+)/;

/**
 * Notes the JUnit files in the places where tools put them. The returned function reads those that were written since.
 * Any runner may write `junit.xml`, so that one counts only when nothing else reported.
 */
export function watchUsualPlaces(site: Site): (othersReported: boolean) => Promise<Batch[]> {
  const cwd = path.join(site.dir, site.cwd);
  const generic = (): string[] => walk(path.join(cwd, 'junit.xml'), 0);
  const isFresh = freshSince([...toolReports(cwd), ...generic()]);

  return async (othersReported) => {
    const own = toolReports(cwd).filter(isFresh);
    const files = own.length > 0 || othersReported ? own : generic().filter(isFresh);
    const batches: Batch[] = [];
    for (const file of files) {
      batches.push({ format: 'junit', cases: await readReport('junit', file, path.relative(cwd, file)) });
    }
    return batches;
  };
}

/** Looks only where a build file says that there may be something. */
function toolReports(cwd: string): string[] {
  const has = (name: string): boolean => fs.existsSync(path.join(cwd, name));
  const phpunit = PHPUNIT_CONFIGS.find(has);
  return [
    ...(JVM_BUILDS.some(has) ? jvmReports(cwd, MAX_MODULE_DEPTH) : []),
    ...(has('Cargo.toml') ? find('target/nextest/*/*.xml', cwd) : []),
    ...(phpunit ? phpunitReport(path.join(cwd, phpunit)) : []),
  ];
}

/** Stays out of `src` and of build output, where nearly all of such a project's files are. */
function jvmReports(module: string, depth: number): string[] {
  return foldersIn(module).flatMap((name) => {
    const folder = path.join(module, name);
    if (name === 'target' || name === 'build') return JVM_REPORTS[name].flatMap((glob) => find(glob, folder));
    return depth > 0 && !NO_MODULES.test(name) ? jvmReports(folder, depth - 1) : [];
  });
}

function foldersIn(folder: string): string[] {
  return entriesIn(folder)
    .flatMap((entry) => (entry.isDirectory() ? [entry.name] : []))
    .sort();
}

function phpunitReport(config: string): string[] {
  const [, current, legacy] = PHPUNIT_LOG.exec(tried(() => fs.readFileSync(config, 'utf8')) ?? '') ?? [];
  const log = current ?? legacy;
  return log ? walk(path.resolve(path.dirname(config), log), 0) : [];
}
