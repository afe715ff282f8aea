# A backlog. Each task runs on a branch of its own.
# These tasks are for examples/sample-project. From there: neuralrelay batch ../batch.yaml --dry-run

- Export shares(cents, people) from src/bill.js, in whole cents that add up to the bill
- Fix: total() accepts a negative tip, and should throw a RangeError

- name: discount
  task: |
    Give each item an optional discount, in percent.
    The tip is worked out after discounts.
  pipeline: tdd-strict
  budget_usd: 4

- task: Describe every exported function in the README, with an example
  quick: true
