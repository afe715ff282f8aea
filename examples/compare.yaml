# Which is better on your code: plain Claude Code, `quick`, or the whole pipeline?
# These tasks are for examples/sample-project. From there: neuralrelay compare ../compare.yaml --dry-run
arms: [plain, quick, briefs]
repeats: 3

# Plain Claude Code may run any command, inside a fence that keeps its writes to its copy.
# Where there is no fence, as in most containers, add `permissions: shell` to let it run as you.
plain:
  model: opus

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
