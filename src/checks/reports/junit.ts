import type { XMLParser } from 'fast-xml-parser';
import { groupBy } from '../../core/groups.ts';
import type { TestStatus } from '../../core/results.ts';
import { messageOf } from '../../system/errors.ts';
import { type Case, isRed, MAX_NESTING } from './cases.ts';

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

/** As the parser gives it: one key for the tag, and `:@` for the attributes. */
type Node = Record<string, unknown>;

type Entry = Case & { line?: string };

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** Reads JUnit XML by its test cases. The totals in its headers are often wrong. */
export async function parseJunit(xml: string): Promise<Case[]> {
  const { XMLParser, XMLValidator } = await import('fast-xml-parser');
  const validity = XMLValidator.validate(xml.trimStart());
  if (validity !== true) throw new Error(`it is truncated or not XML (${validity.err.msg.slice(0, 200)})`);
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: '',
    ignorePiTags: true,
    parseTagValue: false,
    // A document's own entities are never expanded, so a small file cannot become a huge one.
    processEntities: false,
    cdataPropName: '#cdata',
    maxNestedTags: MAX_NESTING,
  });
  const roots = elementsOf(nodesIn(xml, parser));
  if (!roots.some(isSuite)) throw new Error(`it is not JUnit: its root is <${roots[0]?.tag}>`);
  return withRetries(roots.filter(isSuite).flatMap((root) => casesIn(root, [])));
}

/** A retry is another entry of the same name and place, and nothing follows the one that passes. */
function withRetries(entries: Entry[]): Case[] {
  for (const tries of groupBy(entries, ({ file, line, names }) => JSON.stringify([file, line, names])).values()) {
    const earlier = tries.slice(0, -1);
    if (tries.at(-1)?.status !== 'pass' || !earlier.every(isRed)) continue;
    for (const entry of earlier) entry.isRetried = true;
  }
  return entries.map(({ line, ...one }) => one);
}

function nodesIn(xml: string, parser: XMLParser): Node[] {
  try {
    return parser.parse(xml);
  } catch (error) {
    if (!messageOf(error).includes('nested tags')) throw error;
    throw new Error(`it is nested deeper than the limit of ${MAX_NESTING} levels`);
  }
}

function isSuite({ tag }: Element): boolean {
  return tag === 'testsuite' || tag === 'testsuites';
}

function casesIn(suite: Element, outer: string[]): Entry[] {
  const suites = suite.tag === 'testsuite' ? [...outer, suite.attributes.name ?? ''] : outer;
  return suite.children.flatMap((child): Case[] => {
    if (child.tag === 'testcase') return [caseOf(child, suites)];
    if (child.tag === 'error' || child.tag === 'failure') {
      return [{ names: suites, status: 'error', message: explanationOf(child) }];
    }
    return isSuite(child) ? casesIn(child, suites) : [];
  });
}

function caseOf(test: Element, suites: string[]): Entry {
  const { file, line, classname = '', name = '' } = test.attributes;
  const owners = [...new Set([...suites, classname])].filter((owner) => owner !== file && owner !== name);
  const problems = test.children.filter(({ tag }) => tag === 'failure' || tag === 'error');
  return {
    file,
    line,
    names: [...owners, name],
    status: statusOf(test),
    message: problems.map(explanationOf).join('\n'),
  };
}

function statusOf({ attributes, children }: Element): TestStatus {
  const child = (name: string): Element | undefined => children.find(({ tag }) => tag === name);
  // On the JVM, an `error` with a type is a test that threw something other than a failed assertion.
  const isTest = attributes.name && attributes.name !== attributes.classname;
  if (child('error')) return isTest && child('error')?.attributes.type ? 'fail' : 'error';
  if (['todo', 'pytest.xfail'].includes(child('skipped')?.attributes.type ?? '')) return 'todo';
  if (child('failure')) return 'fail';
  return child('skipped') || ['disabled', 'notrun', 'skipped'].includes(attributes.status ?? '') ? 'skip' : 'pass';
}

function explanationOf({ attributes: { message = '' }, text }: Element): string {
  return text.includes(message) ? text : `${message}\n${text}`;
}

function elementsOf(nodes: Node[]): Element[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => /^\w/.test(key));
    if (!tag) return [];
    const inner = node[tag] as Node[];
    const attributes = Object.entries(node[':@'] ?? {}).map(([name, value]) => [name, decode(String(value))]);
    const text = inner.map(textOf).join('');
    return [{ tag, attributes: Object.fromEntries(attributes), children: elementsOf(inner), text }];
  });
}

function textOf(node: Node): string {
  const cdata = node['#cdata'] as Node[] | undefined;
  return cdata ? String(cdata[0]?.['#text'] ?? '') : decode(String(node['#text'] ?? ''));
}

function decode(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d+|x[\da-fA-F]+));/g, (whole, name: string, digits: string) => {
    const point = Number(`0${digits}`);
    return ENTITIES[name] ?? (point <= 0x10ffff ? String.fromCodePoint(point) : whole);
  });
}
