import fs from 'node:fs';
import { expect } from 'vitest';
import { site, temporary } from '../../support/folder.ts';
import { long, needs } from '../../support/needs.ts';
import { check } from './check.ts';

const CMAKE = `
cmake_minimum_required(VERSION 3.17)
project(sums NONE)
enable_testing()
add_test(NAME adds COMMAND true)
add_test(NAME wrong COMMAND sh -c "echo wrong sum; false")
add_test(NAME unbuilt COMMAND nothing-here)
add_test(NAME later COMMAND false)
set_tests_properties(later PROPERTIES DISABLED 1)
add_test(NAME connects COMMAND sh -c "test -f tried || ! touch tried")
`;

/** Neither build tool copes with a quote in its folder's name. */
function plainSite(files) {
  const { env, scratch, run } = site();
  const dir = temporary(files);
  const inDir = (job) => run({ ...job, argv: ['sh', '-c', 'cd "$0" && exec "$@"', dir, ...job.argv] });
  return { dir, root: dir, cwd: '', env, scratch, run: inDir };
}

needs('cmake', 'make')('CTest is read under make', async () => {
  const where = plainSite({ 'CMakeLists.txt': CMAKE });
  const { statuses, find, output } = await check(
    where,
    'cmake -B out && make -C out test ARGS="--repeat until-pass:2"',
  );
  expect(statuses, output).toEqual({ adds: 'pass', wrong: 'fail', unbuilt: 'fail', later: 'skip', connects: 'pass' });
  expect(find('wrong').message).toBe('wrong sum\nFailed');
  expect((await check(where, 'cd out && ctest -N')).report).toBeUndefined();
  expect((await check(where, 'cd out && ctest | head -3')).statuses).toEqual({
    adds: 'pass',
    'ctest gave no full report': 'error',
  });
});

const JAVA = `
import org.junit.*;
public class SumsTest {
  static int tries;
  @Test public void adds() {}
  @Test public void wrong() { Assert.assertEquals(1, 2); }
  @Test public void throwsUp() { throw new IllegalStateException("no sum"); }
  @Test @Ignore public void later() {}
  @Test public void connects() { Assert.assertTrue(tries++ > 0); }
}`;

function pom() {
  const plugins = ['resources', 'compiler', 'surefire'].map((name) => {
    const versions = fs.readdirSync(`/usr/share/maven-repo/org/apache/maven/plugins/maven-${name}-plugin`);
    const newest = versions.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
    return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${newest}</version></plugin>`;
  });
  return `<project><modelVersion>4.0.0</modelVersion>
    <groupId>sums</groupId><artifactId>sums</artifactId><version>1</version>
    <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
    <build><plugins>${plugins.join('')}</plugins></build></project>`;
}

long(needs('mvn', "Debian's surefire"))('Maven is read, and a test that passes on its retry has passed', async () => {
  const where = plainSite({ 'pom.xml': pom(), 'src/test/java/SumsTest.java': JAVA });
  const command = 'mvn -q -o -Dmaven.repo.local=/usr/share/maven-repo -Dsurefire.rerunFailingTestsCount=1 test';
  const { statuses, find, output } = await check(where, command);
  expect(statuses, output).toEqual({
    'SumsTest > adds': 'pass',
    'SumsTest > wrong': 'fail',
    'SumsTest > throwsUp': 'fail',
    'SumsTest > later': 'skip',
    'SumsTest > connects': 'pass',
  });
  expect(find('SumsTest > wrong').message).toContain('expected:<1> but was:<2>');
});
