name: Pawl check
description: Says what a pull request broke, fixed and proved, in the job's summary. It needs no key.

inputs:
  from:
    description: The base is where HEAD left this ref. Default is the pull request's target, else the default branch.
    default: ""
  check:
    description: The command that runs the tests. Default is the project's own.
    default: ""
  working-directory:
    description: The folder whose tests run.
    default: .
  fail-on:
    description: The mildest verdict that fails the step. One of look, worse and never.
    default: worse

outputs:
  verdict:
    description: One of sound, look and worse.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Build Pawl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/prepare.js
    # No expression stands in a script: whatever comes from outside goes through a variable.
    - id: check
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_FROM: ${{ inputs.from }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: sh "$GITHUB_ACTION_PATH/scripts/action.sh"
