# Model-labelled. No real model has been run on these requests.
fires:
  - Keep going until the tests pass
  - Work on this by yourself until tsc is clean, and check each step
  - Get the parse benchmark under 200 ms without breaking anything
  - Try up to eight ways to shrink the bundle, and keep the best
  - Turn this into a goal and show me the preview, but do not start
  - Pick up yesterday's Pawl run
  - Work through PLAN.md tonight
  - Check every claim in the README against the code
  - Hunt for bugs in src/, and report only those that you can reproduce
  - Would any test notice if this branch were reverted?
  - Check what this branch broke before I push it
does-not-fire:
  - Check every month that the README is still true
  - Does this README read well?
  - Why does this test fail?
  - Rename parse to parseLine
  - Run the tests
  - What are our goals for this quarter?
  - Triage my issues every morning
  - Rewrite this for loop with map
