summary: mend what a fuzzer finds, until a fixed run is clean
blanks:
  fuzzer: { ask: "Which command fuzzes with a fixed seed and number of inputs, and fails on a finding?" }
  code: { ask: "Which source files may change, as a glob?", draft: src/** }
  tests: { ask: "Which command runs the tests?" }
answers:
  find: Take the failing input that the fuzzer prints, and shrink it
  action: Edit the code under test
  gate: ["Any change to the fuzzer, its seed or its length"]
  convention: ["Mend the kind of fault, and not the one input"]
loop:
  goal: The fuzzer finds no failing input, and every test that passed still passes
  not: Do not swallow an error, or refuse an input that is valid
  checks:
    fuzz: "{{fuzzer}}"
  guards:
    tests: "{{tests}}"
  scope:
    edit: ["{{code}}"]
  # An exit code cannot show that one finding of several is gone, so such an attempt must be built on.
  keep: no-worse
  budget: { attempts: 8 }
