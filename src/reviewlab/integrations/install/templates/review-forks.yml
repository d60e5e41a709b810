# A fork's token cannot write, so this only starts the Review workflow.
name: Review forks
run-name: ${{ github.event.pull_request.number }}
on:
  pull_request: { types: [opened, synchronize, reopened, labeled, edited] }
  pull_request_review: { types: [submitted, dismissed] }
permissions: {}
jobs:
  relay:
    if: >-
      github.event.pull_request.head.repo.full_name != github.repository &&
      github.event.review.state != 'commented' && (github.event.action != 'edited' || github.event.changes.base)
    runs-on: ubuntu-latest
    steps:
      - run: "true"
