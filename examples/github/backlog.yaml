# Copy to .github/backlog.yaml. Each entry becomes a job, and a pull request.
- Add a --verbose flag that logs each request
- name: retry-uploads
  task: Retry a failed upload three times, with a growing delay
  budget_usd: 3
- issue: 12
