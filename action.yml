name: reviewlab
description: Review a pull request, and publish one comment and one check run. It needs no key.
branding:
  icon: eye
  color: blue

inputs:
  github-token:
    description: Needs `contents` to read, and `pull-requests` and `checks` to write.
    default: ${{ github.token }}
  label:
    description: Review only pull requests that have this label.
  with:
    description: The whole panel, such as `builtin,anthropic:MODEL`. Give a model its key in the step's `env`.
  fail-on:
    description: "`critical`, `major`, `minor`, or `policy` for the project's own. Without it the job never fails."
  inline:
    description: With `true`, also comment on the lines, with suggestions to commit.
    default: "false"
  check-name:
    description: The check run's name.
  test-command:
    description: Run these tests in the sandbox, such as `pytest -q`.
  args:
    description: More flags for `reviewlab bot`, split at spaces, such as `--max-files 20`.

runs:
  using: composite
  steps:
    - name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_INLINE: ${{ inputs.inline }}
        INPUT_CHECK_NAME: ${{ inputs.check-name }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
