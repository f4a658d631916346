- id: patchhound-describe
  name: Suggest a commit subject
  entry: patchhound describe --hook
  language: python
  stages: [prepare-commit-msg]
  always_run: true

- id: patchhound-check
  name: Check the message against the change
  entry: patchhound check --hook
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true  # pre-commit hides a passing hook's output, and a warning passes
