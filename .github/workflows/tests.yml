name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 240
    steps:
      # Tests compare text that has rows in it.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          # `.ci/released-api` reads the released commit.
          fetch-depth: 0
      - run: rustup toolchain install 1.95.0 --no-self-update --profile default
      - run: rustup default 1.95.0
      - name: sideline run
        run: cargo test --locked --workspace --test run
      - name: Everything else
        if: runner.os == 'Linux' && !cancelled()
        run: .ci/full
      - name: Everything else
        if: runner.os != 'Linux' && !cancelled()
        run: cargo test --locked --workspace --no-fail-fast
