// Instant makers and checks, for a project that has src/0/0/0.js and a file `passing` with a 0 in it.

// Each attempt edits one file, and fails in a new way, so that no loop takes it for a repeat.
export const EDIT = 'echo "// $(date +%s%N)" >> src/0/0/0.js';
export const FAILS = 'tail -1 src/0/0/0.js | tr 0-9 a-j; false';

// Each attempt makes one more test pass.
export const MEND = 'echo $PAWL_ATTEMPT > passing';
export const TAP = `read n < passing; echo 1..99; for i in $(seq 99); do [ $i -le $n ] || printf 'not '; echo "ok $i - t$i"; done; false`;
