name: Backseat
description: Install Backseat from its release archive, and annotate what `backseat check` finds.

inputs:
  version:
    description: The release to install, such as 0.1.0. By default, that of this action.
    default: ""
  diff:
    description: >-
      The value of `--diff`. By default, a pull request's changes, which needs a checkout with `fetch-depth: 0`.
      If it is empty, whole files are checked.
    default: ${{ github.base_ref && format('origin/{0}...', github.base_ref) || '' }}
  args:
    description: More arguments for `backseat check`, separated by spaces, such as `--fail-on insist`.
    default: ""
  check:
    description: With `false`, Backseat is only put on PATH.
    default: "true"

runs:
  using: composite
  steps:
    - name: Install Backseat
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/install"'
      env:
        REPOSITORY: ${{ github.action_repository || github.repository }}
        VERSION: ${{ inputs.version }}
    - name: Check
      if: inputs.check != 'false'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action/check"'
      env:
        DIFF: ${{ inputs.diff }}
        ARGS: ${{ inputs.args }}
