# startup-fast: a developer and a tester, for small and well-understood changes.
# With no analyst, the developer takes the criteria from your task. Nobody reviews.
pipeline:
  - name: implementation
    agent: dev-agent
    model_preference: sonnet
  - name: testing
    agent: test-agent
    model_preference: sonnet

settings:
  max_rework_cycles: 1
