# Copy to .github/workflows/neuralrelay.yml. It runs each entry of .github/backlog.yaml on a machine of its own.
#
# Variables: NEURALRELAY_REPOSITORY (OWNER/NAME of your copy of NeuralRelay) and NEURALRELAY_REF (a commit of it).
# Secrets:   ANTHROPIC_API_KEY.
# For a team server, also the variable NEURALRELAY_SERVER and the secret NEURALRELAY_TOKEN.
name: NeuralRelay backlog

# Only people with write access can start this. Add no trigger that others can fire, such as issues or comments.
on: workflow_dispatch

permissions: {}

concurrency: neuralrelay-backlog

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read
    outputs:
      keys: ${{ steps.backlog.outputs.keys }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.NEURALRELAY_REPOSITORY }}
          ref: ${{ vars.NEURALRELAY_REF }}
          path: neuralrelay
          persist-credentials: false
      - id: backlog
        uses: ./neuralrelay
        with:
          working-directory: project
          backlog: .github/backlog.yaml

  run:
    needs: list
    # GitHub fails a job whose matrix is empty.
    if: needs.list.outputs.keys != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      issues: read
      pull-requests: write
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        key: ${{ fromJSON(needs.list.outputs.keys) }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.NEURALRELAY_REPOSITORY }}
          ref: ${{ vars.NEURALRELAY_REF }}
          path: neuralrelay
          persist-credentials: false
      - name: Install Claude Code
        run: npm install --global @anthropic-ai/claude-code
      - name: Install what the project's tests need
        working-directory: project
        run: npm ci
      - uses: ./neuralrelay
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          working-directory: project
          backlog: .github/backlog.yaml
          only: ${{ matrix.key }}
          budget: 5
          pr: true
          artifact-name: chain-${{ matrix.key }}
          server: ${{ vars.NEURALRELAY_SERVER }}
          server-token: ${{ secrets.NEURALRELAY_TOKEN }}
