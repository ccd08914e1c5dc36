// What the words of a plan say about a task or a section. Only English is known, and other words change nothing.

const NEVER =
  "out[ -]of[ -]scope|not in scope|non[ -]?goals?|won['’]?t (?:do|fix|have)|will not do|not (?:doing|planned)";
const DROPPED = `${NEVER}|cancell?ed|rejected|dropped|abandoned|deferred|skipped|wontfix`;
const DROPPED_SECTION = new RegExp(
  `^(?:explicitly )?(?:${NEVER})\\b|(?:^|[-–—(/] ?)(?:${DROPPED})(?: (?:tasks|items|ideas|features|work))?\\)?$|\\((?:${NEVER})\\b`,
  'i',
);
/** These rule out a list only as its whole title. */
const NOT_NOW =
  /^(?:(?:do not|don['’]?t|(?:what )?not to) do|what we(?: are|['’]re) not doing|not (?:now|yet|included)|future work|maybe later|someday(?: ?\/ ?maybe)?)$/i;
const DROPPED_TASK = new RegExp(`[([](?:${DROPPED})[)\\]]|(?:^|[-–—] )(?:${DROPPED})(?::|$)`, 'i');
const DROPPED_STATUS = new RegExp(`^(?:${DROPPED})$`, 'i');
const DONE_STATUS =
  /^(?:done|completed?|finished|fixed|implemented|pass(?:ed|ing|es)?|closed|resolved|verified|merged|shipped)$/i;
const OPEN_STATUS =
  /^(?:to[ -_]?do|open|pending|planned|not[ -_]started|in[ -_]progress|wip|doing|blocked|ready|new)$/i;
const DONE_SECTION =
  /^(?:already |recently )?(?:done|completed?|finished|fixed|resolved|shipped|archived?|changelog)(?: (?:tasks|items|work|features))?(?: \(.*)?$/i;
const NOTES =
  /^(?:(?:\w+ )?(?:notes?|overview|summary|legend|context|goals?|risks?|criteria|strategy)|background|introduction|references?|links|resources|constraints|assumptions|architecture|tech stack|(?:key |critical |affected |relevant )?files(?: to (?:modify|change|create|touch))?|learnings|open questions|dependencies|.*\btest scenarios\b.*)$/i;
const EXPLANATION =
  /\b(?:notes?|summary|overview|dependencies|order|strategy|examples?|format|parallel|reference|structure|criteria|constraints|conventions|definition|decisions|guide|targets|prerequisites|review|links|insights|file map|tech\w* stack)\b/i;
const DONE_TAG =
  /^(?:[✅✔✓☑]|\[done\]|\(done\)|done:)|(?:[✅✔✓]|\(\/\)|(?!: ?fixed)[-–—:([] ?(?:done|completed?|fixed)[)\]]?)\ufe0f?[.!]?$/iu;

/** A title without its emphasis, or a part that is enough to tell what it is. */
export function bare(title: string): string {
  const ends = title.length > 400 ? `${title.slice(0, 200)} ${title.slice(-200)}` : title;
  return ends.replace(/[*_`]/g, '').trim();
}

/** The words of a section's title, without a number or a symbol before them or a colon after. */
export function wordsOf(title: string): string {
  return bare(title)
    .replace(/^\P{L}+/u, '')
    .replace(/[^\p{L}\d)]{1,8}$/u, '');
}

export function isStruck(title: string): boolean {
  return /^(?:[A-Z]*-?[\d.]+[:)]? )?(?:~~(?![^~]*~~ *[\p{Ll}])|<(?:s|del|strike)>)/u.test(bare(title));
}

/** Why the tasks under this heading, or this line that leads a list, are not worked. */
export function whyDroppedUnder(title: string): string | undefined {
  const words = wordsOf(title);
  const isOut =
    isStruck(title) || DROPPED_SECTION.test(words) || NOT_NOW.test(words) || /^(?:\w+ )?legend$/i.test(words);
  return isOut ? under(title) : undefined;
}

export function under(title: string): string {
  return `It is under "${bare(title).replace(/:$/, '')}"`;
}

/** Why a task is not worked, by its own title. */
export function whyDropped(title: string): string | undefined {
  if (isStruck(title)) return 'It is struck through';
  return DROPPED_TASK.test(bare(title)) ? 'Its words say that it is dropped' : undefined;
}

export function saysDone(title: string): boolean {
  const words = bare(title);
  // Neither "position: fixed" nor "mark it as DONE" is a tick.
  return DONE_TAG.test(words) || /^DONE\b|(?<!\b(?:as|to|or|and|when|until) )\bDONE$/.test(words);
}

export function isDoneSection(title: string): boolean {
  return DONE_SECTION.test(wordsOf(title)) || saysDone(title);
}

export function isNotes(title: string): boolean {
  return NOTES.test(wordsOf(title));
}

/** What a status cell or field says. */
export function statusOf(text: string): 'done' | 'dropped' | 'open' | undefined {
  const words = wordsOf(text.replaceAll('_', ' ')).replace(/ \(.*/, '');
  if (DONE_STATUS.test(words) || /^[✅✔✓]/u.test(text)) return 'done';
  if (DROPPED_STATUS.test(words)) return 'dropped';
  return OPEN_STATUS.test(words) || /^[⬜🔲⏳🚧❌]/u.test(text) ? 'open' : undefined;
}

/** A section that tells about the tasks, and whose lists are none. */
export function isExplanation(title: string): boolean {
  return isNotes(title) || EXPLANATION.test(wordsOf(title));
}

export function holdsTasks(title: string): boolean {
  return /\b(?:to ?do|tasks|planned|features|backlog|roadmap|fixes|issues|bugs|improvements)\b/i.test(wordsOf(title));
}

export function isStep(title: string): boolean {
  return /^[*_]{0,3}step\b/i.test(title);
}

/** A JSON key in small letters, with nothing between its words. */
export function plain(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}

/** A symbol or a word before a task, which says that it is open. Unlike a box, it says nothing of the other tasks. */
export function flagIn(title: string): string | undefined {
  return /^(?:[⬜🔲]\ufe0f?|\[(?:todo|wip|open|pending|doing|in[ -]progress|blocked)\]) /iu.exec(title)?.[0];
}
