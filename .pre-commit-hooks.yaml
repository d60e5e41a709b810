- id: reviewlab
  name: reviewlab
  description: Review what is about to be committed.
  entry: reviewlab review --staged
  language: python
  additional_dependencies: [".[rules]"]
  # The whole change is reviewed at once, deleted files included.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
