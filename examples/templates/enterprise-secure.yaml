# enterprise-secure: the default pipeline, with a security audit of the change before it is tested.
# For work on sign-in, payments, personal data or anything open to the internet.
pipeline:
  - name: requirements
    agent: ba-agent
    model_preference: sonnet
  - name: implementation
    agent: dev-agent
    model_preference: opus
  - name: security-review
    agent: security-agent
    model_preference: opus
  - name: testing
    agent: test-agent
    model_preference: sonnet
  - name: review
    agent: review-agent
    model_preference: opus

settings:
  max_rework_cycles: 2
