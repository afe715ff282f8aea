# Which is better on your code: one agent, the pipeline, or the pipeline with briefs?
# These tasks are for examples/sample-project. From there: neuralrelay compare ../compare.yaml --dry-run
arms: [single, task-alone, briefs]
repeats: 3

tasks:
  # The check decides. Agents see neither it nor this file.
  - name: shares
    task: >
      Export shares(cents, people) from src/bill.js. It returns whole cents that add up to the bill,
      with the larger shares first, and throws a RangeError for fewer than one person.
    check: >
      node --input-type=module -e "
      import assert from 'node:assert';
      import { shares } from './src/bill.js';
      assert.deepEqual(shares(101, 3), [34, 34, 33]);
      assert.throws(() => shares(100, 0), RangeError);"

  # A longer check belongs in files, which are copied in once the agents have finished:
  #
  # - task_file: tasks/discount.md
  #   hidden: [test/discount.hidden.test.js]
  #   check: node --test test/discount.hidden.test.js

  # With no check, each arm grades itself.
  - Describe every exported function in the README, with an example.
