import { ACP_NAMES, type AcpName, AGENT_NAMES, KNOWN_NAMES, type KnownName, programOf } from './agent.ts';

/** How much of a line is read on each side of a name. */
const REACH = 200;
const OPENER = /^|[|;&({`[]|sh -\w*c |(run|"): |= /;
/** A word that starts the program which follows it, or one of that word's own. */
const STARTER = /if|then|do|else|exec|env|time|timeout|nice|nohup|xargs|npx|bunx|pnpm|dlx|\w+=\S*|[-$]\S*|"\$\S*|\d\w*/;
/** All that stands before a program: in a shell, or in a call such as `spawn('qwen'`. */
const BEFORE = new RegExp(`(${OPENER.source})[\\s"'@]*((${STARTER.source})\\s+)*["']?([\\w~$.{}@/-]*/)?$`);
/** An option, a prompt or a pipe. Prose goes on with a word, and so does AWS's `copilot svc deploy`. */
const AS_AGENT = /^(-code)?(@\S+)?(["'],[\s[]*["'](-|acp)|["']?[ \t]+([-"'$<>|]|(acp|task)\b)|[ \t]*([\n;&]|$))/;
/** A tool for database migrations has the same name. */
const AS_GOOSE = /^["']?[\s,["']+(acp|run|session)\b/;
const NOTE = new RegExp(`(?<=\\S)[ \\t]+#([ ,]*(${KNOWN_NAMES.join('|')}))+ *$`, 'gm');
const MODEL = /claude-(3|opus|sonnet|haiku)|(gemini\/)?gemini-(\d|pro|flash)|\d-codex/gi;
const COMMENT = /^\s*(#|\/\/|\/?\*)/;

/** The agents that a command or a script may start. A comment after a command names any: `./agent # goose`. */
export function agentsNamedIn(text: string): KnownName[] {
  const words = text.replace(MODEL, ' ');
  const isMentioned = (name: string): boolean => new RegExp(`(?<![a-z])${name}(?![a-z]|\\.md)`, 'i').test(words);
  const noted = text.match(NOTE)?.join() ?? '';
  const others = ACP_NAMES.filter((name) => noted.includes(name) || isStarted(name, text.replaceAll('\\\n', ' ')));
  return [...AGENT_NAMES.filter(isMentioned), ...others];
}

/** These are also the names of models, of other tools and of everyday things, so a mention is not enough. */
function isStarted(name: AcpName, text: string): boolean {
  return [...text.matchAll(new RegExp(programOf(name), 'g'))].some(({ 0: program, index }) => {
    const before = text.slice(Math.max(0, index - REACH), index).replace(/^.*\n/s, '');
    const after = text.slice(index + program.length, index + REACH);
    return !COMMENT.test(before) && BEFORE.test(before) && (name === 'goose' ? AS_GOOSE : AS_AGENT).test(after);
  });
}
