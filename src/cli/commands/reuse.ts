import { listingOf, SOURCES } from '../../builder/bank.ts';
import type { Change } from '../../builder/bank-refresh.ts';
import { type Hit, rowsOf, search, shortlist } from '../../builder/bank-search.ts';
import { Survey } from '../../builder/survey.ts';
import { BLOCKS, type Block } from '../../builder/survey-blocks.ts';
import { terms } from '../../core/terms.ts';
import { clip, count, some } from '../../core/words.ts';
import { findProject } from '../../storage/home.ts';
import { PawlError } from '../../system/errors.ts';
import type { Row } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

const MAX_NEEDS = 20;
const MAX_NEED_LENGTH = 200;
const SHOWN_NAMES = 12;
const REMINDER = 'These are pointers. Check the licence and what each one does at its source before you wire it in.';

export async function reuse(wanted: string[], flags: CommonFlags & { refresh?: boolean }): Promise<void> {
  if (wanted.length > MAX_NEEDS || wanted.some((need) => need.length > MAX_NEED_LENGTH || terms(need).length === 0)) {
    throw new PawlError(
      `Give at most ${MAX_NEEDS} needs, each with a word to search for and at most ${MAX_NEED_LENGTH} characters.`,
      'For example: pawl reuse "review a diff" "triage issues"',
    );
  }
  const { root, home } = findProject(process.cwd());
  const changes = flags.refresh ? await refreshed(home) : [];
  const { installed, unread } = new Survey(root);
  const blocks = (Object.keys(BLOCKS) as Block[]).map((block) => ({
    block,
    installed: [...new Set(installed.filter((one) => one.blocks.includes(block)).map((one) => one.name))],
    fallback: BLOCKS[block].fallback,
  }));

  const bank = SOURCES.map((source) => ({ source, listing: listingOf(home, source) }));
  const rows = bank.flatMap(({ source, listing }) => rowsOf(source, listing));
  const sources = bank.map(({ source, listing: { commit, refreshed = null, skills } }) => {
    return { source: source.repo, commit, refreshed, skills: skills.length };
  });
  const [inBank, atHand] = [search(rows, wanted), search(installed, wanted)];
  const needs = wanted.map((need, i) => {
    const hits = shortlist(inBank[i] ?? []);
    const why =
      hits.length > 0 ? null : 'No row of the bank has half of these words. Try others, or write it yourself.';
    return { need, installed: [...new Set(atHand[i]?.map((one) => one.name))], hits, why };
  });

  const byName = sources.filter((one) => !one.refreshed).length;
  answer(flags, { installed, unread: [...unread], blocks, needs, sources, changes, reminder: REMINDER }, [
    ...changes.map((change, i): Row => [i === 0 ? 'Refreshed' : '', ...changeLines(change)]),
    ...blocks.map(({ block, installed, fallback }): Row => {
      const label = block.replace(/^./, (first) => first.toUpperCase());
      return [label, some(installed, SHOWN_NAMES) || 'nothing installed', `  fallback: ${fallback}`];
    }),
    ['Not read', ...unread],
    ...needs.map(({ need, installed, hits, why }): Row => {
      return ['Need', need, ...listed('installed', installed), ...(why ? [`  ${why}`] : hits.flatMap(hitLines))];
    }),
    [
      'Bank',
      `${count(rows.length, 'row')}. ${REMINDER}`,
      ...(byName > 0 ? [`Searched by name only, until a refresh: ${count(byName, 'source')}.`] : []),
    ],
    ['Next', ...(wanted.length ? [] : ['pawl reuse "review a diff"']), ...(byName ? ['pawl reuse --refresh'] : [])],
  ]);
}

async function refreshed(home: string): Promise<Change[]> {
  const { refresh } = await import('../../builder/bank-refresh.ts');
  const changes = await refresh(home, (repo) => process.stderr.write(`Reading ${repo}\n`));
  const errors = changes.flatMap((change) => ('error' in change ? change.error : []));
  if (errors.length < changes.length) return changes;
  throw new PawlError(
    `No source could be read. The first said: ${errors[0]}`,
    'Check that git can reach GitHub. The bank is as it was, and pawl reuse works without a refresh.',
  );
}

function changeLines(change: Change): string[] {
  if ('error' in change) return [`${change.source} was not read, and stays as it was: ${change.error}`];
  const stale = Object.entries(change.stale).map(([name, why]) => `${name} (${why})`);
  const lines = [
    ...listed('added', change.added),
    ...listed('removed', change.removed),
    ...listed('stale', stale),
    ...listed('no description', change.undescribed),
  ];
  return lines.length > 0 ? [change.source, ...lines] : [`${change.source}: nothing added, removed or stale`];
}

function hitLines({ name, curated, stale, licence, blocks, purpose, url, install, fallback }: Hit): string[] {
  const notes = [curated && 'curated', stale && 'changed since', licence, blocks.join(', ')].filter(Boolean);
  const details = [clip(purpose, 200), url, curated && `install: ${install}`, `fallback: ${fallback}`];
  return [`  ${name} (${notes.join('; ')})`, ...details.filter(Boolean).map((line) => `    ${line}`)];
}

function listed(label: string, names: string[]): string[] {
  return names.length > 0 ? [`  ${label}: ${some(names, SHOWN_NAMES)}`] : [];
}
