name: Review
on: # zizmor: ignore[dangerous-triggers] no code of a fork is checked out or run
  pull_request: { types: [opened, synchronize, reopened, labeled, edited] }
  pull_request_review: { types: [submitted, dismissed] }
  issue_comment: { types: [created, edited, deleted] }
  merge_group:
  workflow_run: { workflows: [Review forks], types: [completed] }
permissions: {}
jobs:
  # In the branch's rules require the check `reviewlab`, which this job writes, and not the job.
  bot:
    if: >-
      github.event_name == 'merge_group' ||
      github.event.workflow_run.conclusion == 'success' ||
      (github.event.issue.pull_request &&
        (contains(github.event.comment.body, '/reviewlab') || contains(github.event.changes.body.from, '/reviewlab'))) ||
      (github.event.pull_request.head.repo.full_name == github.repository &&
        github.event.review.state != 'commented' && (github.event.action != 'edited' || github.event.changes.base))
    runs-on: ubuntu-latest
    permissions: { contents: read, pull-requests: write, checks: write }
    concurrency:
      group: reviewlab-${{ github.event.pull_request.number || github.event.issue.number || github.event.workflow_run.display_title || github.sha }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          ref: ${{ github.event.review && github.event.repository.default_branch || '' }}
          fetch-depth: 0
          persist-credentials: false
