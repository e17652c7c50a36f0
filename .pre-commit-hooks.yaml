- id: git-mem-clean
  name: remove git mem blocks
  description: Takes generated blocks out of context files. Needs only python3.
  entry: scripts/context_blocks.py
  language: script
  files: &context_files (^|/)(CLAUDE|CLAUDE\.local|AGENTS|GEMINI)\.md$
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: git-mem-check
  name: check for git mem blocks
  description: Fails if a context file holds a generated block. Needs only python3.
  entry: scripts/context_blocks.py --check
  language: script
  files: *context_files
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: git-mem-adopt
  name: adopt git mem memories
  description: Tells your own installed git mem that refs have moved. Does nothing without one.
  entry: scripts/adopt.sh
  language: script
  always_run: true
  pass_filenames: false
  stages: [post-merge, post-checkout, post-commit, post-rewrite]
  minimum_pre_commit_version: 3.2.0
