#!/bin/sh
# The step of action.yml: runs `pawl check`, and writes the job's summary.
set -u

case "$INPUT_FAIL_ON" in
  look | worse | never) ;;
  *) echo 'pawl: "fail-on" must be one of look, worse and never.' >&2 && exit 2 ;;
esac

# By default a job has one commit, and so no base. If this fails, Pawl says what is lacking.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --no-tags --unshallow origin '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)"
fi

from=${INPUT_FROM:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
set -- --markdown
if [ -n "$from" ]; then set -- "$@" "--from=$from"; fi
if [ -n "$INPUT_CHECK" ]; then set -- "$@" "--check=$INPUT_CHECK"; fi

said=$(mktemp)
trap 'rm -f "$said"' EXIT
node "$GITHUB_ACTION_PATH/dist/cli.js" check "$@" >> "$GITHUB_STEP_SUMMARY" 2> "$said"
code=$?
# The runner would obey a line of a test's that begins with two colons, or that has its older mark anywhere.
sed 's/^/| /; s/##\[/## [/g' "$said" >&2

case $code in
  0) verdict=sound ;;
  3) verdict=look ;;
  6) verdict=worse ;;
  *)
    { printf '### Pawl gave no verdict\n\n' && sed 's/^/    /' "$said"; } >> "$GITHUB_STEP_SUMMARY"
    exit $code
    ;;
esac
echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
echo "The verdict is $verdict. The job's summary says why."

case "$verdict $INPUT_FAIL_ON" in
  'worse worse' | 'worse look' | 'look look') exit $code ;;
esac
