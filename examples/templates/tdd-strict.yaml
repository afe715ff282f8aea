# tdd-strict: the criteria become failing tests before any code is written.
# The developer must turn them green, and a second test stage looks for what they missed.
pipeline:
  - name: requirements
    agent: ba-agent
    model_preference: sonnet
  - name: test-specification
    agent: test-agent
    model_preference: sonnet
  - name: implementation
    agent: dev-agent
    model_preference: opus
  - name: test-verification
    agent: test-agent
    model_preference: sonnet
  - name: review
    agent: review-agent
    model_preference: opus

settings:
  max_rework_cycles: 2
