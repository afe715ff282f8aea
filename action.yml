name: NeuralRelay
description: Verifies a pull request by its tests, or takes a task through a pipeline of coding agents and opens one.

inputs:
  verify:
    description: Whether to verify the pull request that is checked out, in place of a task; true or false. It needs no key.
    default: "false"
  comment:
    description: The `report` of another job, to keep as one comment on the pull request. Nothing else is done.
    required: false
  task:
    description: What to do. Beside `issue`, it adds to that.
    required: false
  issue:
    description: The number or URL of an issue to take the task from.
    required: false
  backlog:
    description: A batch file. With `only`, that entry is run. Without, its entries are listed in `keys` and none is run.
    required: false
  only:
    description: The key of the backlog's entry to run.
    required: false
  pipeline:
    description: A pipeline file or a template.
    required: false
  permissions:
    description: Which commands agents may run; checks, sandbox or shell.
    required: false
  budget:
    description: The most that the run may cost, in dollars, or none. The default is 25.
    required: false
  pr:
    description: Whether to push the run's branch and open a pull request; true or false.
    default: "false"
  working-directory:
    description: The project's folder, from the workspace.
    default: .
  artifact-name:
    description: The name of the artifact that keeps the chain. It must differ between jobs. Empty keeps none.
    default: neuralrelay
  github-token:
    description: For the issue, the pull request and the comment. No step that runs agents or tests is given it.
    default: ${{ github.token }}
  server:
    description: The URL of the team server to push the run's summary to.
    required: false
  server-token:
    description: The team server's token.
    required: false

outputs:
  keys:
    description: The keys of the backlog's entries, less closed issues, as a JSON list for a matrix.
    value: ${{ steps.prepare.outputs.keys }}
  id:
    description: The run's id.
    value: ${{ steps.publish.outputs.id || steps.verify.outputs.id }}
  status:
    description: The run's status, such as approved or needs_attention.
    value: ${{ steps.publish.outputs.status || steps.verify.outputs.status }}
  report:
    description: What `verify` found, as Markdown.
    value: ${{ steps.verify.outputs.report }}
  pull-request-url:
    description: The pull request's URL, where one was opened.
    value: ${{ steps.publish.outputs.pull-request-url }}
  artifact-path:
    description: The folder that the artifact is made of. On GitHub Enterprise Server, upload it in a step of your own.
    value: ${{ steps.publish.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Build NeuralRelay
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - name: Verify the pull request
      id: verify
      if: inputs.verify != 'false'
      shell: bash
      env:
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_BACKLOG: ${{ inputs.backlog }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js" verify

    - name: Keep the comment up to date
      if: inputs.comment != ''
      shell: bash
      env:
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_BACKLOG: ${{ inputs.backlog }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GH_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js" comment

    - name: Check the set-up and fetch the issue
      id: prepare
      if: inputs.verify == 'false' && inputs.comment == ''
      shell: bash
      env:
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_BACKLOG: ${{ inputs.backlog }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_PIPELINE: ${{ inputs.pipeline }}
        INPUT_PERMISSIONS: ${{ inputs.permissions }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        GH_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js" prepare

    - name: Run the agents
      if: steps.prepare.outputs.state != ''
      shell: bash
      env:
        NEURALRELAY_ACTION_STATE: ${{ steps.prepare.outputs.state }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js" run

    - name: Open the pull request and write the summary
      id: publish
      if: always() && steps.prepare.outputs.state != ''
      shell: bash
      env:
        NEURALRELAY_ACTION_STATE: ${{ steps.prepare.outputs.state }}
        GH_TOKEN: ${{ inputs.github-token }}
        INPUT_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_SERVER_TOKEN: ${{ inputs.server-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js" publish

    # Enterprise Server takes only version 3, and github.com fails a job that so much as names that one.
    - name: Keep the chain
      if: always() && steps.publish.outputs.upload == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.publish.outputs.artifact }}
