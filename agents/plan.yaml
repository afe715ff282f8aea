# The pipeline of `neuralrelay plan`. It changes no code, so it runs no tests.
pipeline:
  - { name: planning, agent: plan-agent }
checks: none
settings:
  handoff_validation: strict
