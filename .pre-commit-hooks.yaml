- id: backseat
  name: backseat
  description: Run the board over the staged changes. Builds Backseat from source.
  language: rust
  entry: backseat check --pre-commit
  args: [--]
  # A commit that only deletes files has no file names to pass.
  always_run: true
  require_serial: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: backseat-system
  name: backseat
  description: Run the board over the staged changes, with the backseat that is on PATH.
  language: system
  entry: backseat check --pre-commit
  args: [--]
  always_run: true
  require_serial: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
