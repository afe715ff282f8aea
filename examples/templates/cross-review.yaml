# cross-review: the default pipeline, with the review done by Codex.
# A reviewer from another family of models should share fewer blind spots with the developer.
# It needs both clients. The review uses Codex's own default model, unless you give it a model_preference.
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
    runner: codex

settings:
  max_rework_cycles: 2
