import { library, save, say, spec } from '../support/sample.ts';

const PASS = say({ verdict: 'pass' });
/** It passes the project's tests, and is wrong for any other text. */
export const narrow = (mark = '') => `${library({ shout: "'A'" })}// ${mark}\n`;
export const NARROW = save({ 'src/text.js': narrow() });
export const OWN = { path: 'test/other.test.js', text: spec('shouts others', "shout('b')", 'B') };
export const vetoWith = (...tests) => ({
  verdict: 'fail',
  findings: tests.map((test, i) => ({ text: `Fault ${i + 1}`, blocking: true, test })),
});

/** A checker that gives these replies in turn, and then passes all. Its questions are `../asked-N`. */
export function checkerOf(p, ...replies) {
  const cases = replies.map((reply, i) => `${i + 1}) ${say(reply)} ;;`).join('\n');
  const count = `n=$(($(ls ${p.top} | grep -c asked) + 1)); cat > ${p.top}/asked-$n`;
  return { command: `${count}\ncase $n in\n${cases}\n*) ${PASS} ;;\nesac` };
}
