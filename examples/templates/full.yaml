# full: an analyst, a developer, a tester and a reviewer, for every task.
# With no `pipeline` at all you get the same, but a small and clear task skips the analyst.
pipeline:
  - name: requirements
    agent: ba-agent
    model_preference: sonnet
  - name: implementation
    agent: dev-agent
    model_preference: opus
  - name: testing
    agent: test-agent
    model_preference: sonnet
  - name: review
    agent: review-agent
    model_preference: opus
