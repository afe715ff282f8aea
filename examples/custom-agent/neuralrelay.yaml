# A docs writer between the tester and the reviewer, so that the reviewer sees the docs too.
pipeline:
  - name: implementation
    agent: dev-agent
    model_preference: sonnet
  - name: testing
    agent: test-agent
  - name: documentation
    agent: docs-agent
  - name: review
    agent: review-agent

settings:
  max_rework_cycles: 1
