summary: fix one reported bug, proved by a new test
blanks:
  bug: { ask: "What goes wrong, and on which input?" }
  tests: { ask: "Which command runs the tests?" }
answers:
  find: Reproduce the bug in a new test before you change any code
  action: Edit the source, and add tests
  gate: [Closing the bug report]
  convention: ["Mend the cause, and leave unrelated code alone"]
loop:
  goal: "A new test shows that this no longer happens: {{bug}}"
  guards:
    tests: "{{tests}}"
  prove: true
  budget: { attempts: 5 }
