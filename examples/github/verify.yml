# Copy to .github/workflows/verify.yml. It verifies each pull request, and needs no secret.
#
# Variables: NEURALRELAY_REPOSITORY (OWNER/NAME of your copy of NeuralRelay) and NEURALRELAY_REF (a commit of it).
name: Verify

on: pull_request

permissions: {}

# So that an earlier push cannot have the last word in the comment.
concurrency:
  group: verify-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The pull request's code runs here, so give this job no secret and no right to write.
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      report: ${{ steps.verify.outputs.report }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.NEURALRELAY_REPOSITORY }}
          ref: ${{ vars.NEURALRELAY_REF }}
          path: neuralrelay
          persist-credentials: false
      - name: Install what the project's tests need
        working-directory: project
        run: npm ci
      - id: verify
        uses: ./neuralrelay
        with:
          working-directory: project
          verify: true

  # Leave this job out if annotations and the summary are enough.
  comment:
    needs: verify
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.NEURALRELAY_REPOSITORY }}
          ref: ${{ vars.NEURALRELAY_REF }}
          path: neuralrelay
          persist-credentials: false
      - uses: ./neuralrelay
        with:
          comment: ${{ needs.verify.outputs.report || 'NeuralRelay did not verify the latest commit.' }}
