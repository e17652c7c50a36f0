name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      # Tests read the project's files, which are UTF-8 whatever the code page.
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Lint and test
        if: runner.os != 'Windows'
        run: make test
      # The tests of `make test`, whose Makefile expects a POSIX environment's layout.
      - name: Test
        if: runner.os == 'Windows'
        run: |
          python -m venv .venv
          .venv/Scripts/python -m pip install -q -e '.[dev]'
          .venv/Scripts/python -m pytest -q -rs -n auto --dist loadfile -m "not full and not slow"
