name: hone
description: Run the tests, look for races, and fail on a proved regression in Go benchmarks.
branding: {icon: activity, color: blue}

inputs:
  packages:
    description: The packages to check, with spaces between.
    default: ./...
  against:
    description: The revision to compare with. The default is the base of a pull request, or the commit before a push.
    default: ""
  bench:
    description: A regular expression that selects benchmarks.
    default: ""
  threshold:
    description: The change that is too small to matter.
    default: 3%
  fail-on:
    description: worse, or inconclusive, which includes worse.
    default: worse
  budget:
    description: How long to compare, such as 5m. The default depends on the number of benchmarks.
    default: ""
  all:
    description: With true, also measure the benchmarks that the change cannot reach.
    default: "false"
  args:
    description: More arguments for hone check, one on each line.
    default: ""
  working-directory:
    description: The folder of the Go module.
    default: .

runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      # No input is put into the script's text, where it could be read as a command.
      env:
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_BENCH: ${{ inputs.bench }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_ARGS: ${{ inputs.args }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
