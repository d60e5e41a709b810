# Copy to .github/workflows/review.yml, and fill in the last line.
name: Review
on: { pull_request: { types: [opened, synchronize, reopened, labeled] } }
concurrency: { group: "reviewlab-${{ github.event.number }}", cancel-in-progress: true }
jobs:
  review:
    runs-on: ubuntu-latest
    permissions: { contents: read, pull-requests: write, checks: write }
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with: { fetch-depth: 0, persist-credentials: false }
      # Fill in the account that hosts reviewlab, and the full id of the commit to run.
      - uses: FILL-IN-OWNER/reviewlab@FILL-IN-COMMIT
