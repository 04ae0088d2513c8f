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
    timeout-minutes: 90
    steps:
      # Tests compare text that has rows in it.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          # `.ci/released-api` reads the released commit.
          fetch-depth: 0
      - run: rustup toolchain install 1.95.0 --no-self-update --profile default
      - run: rustup default 1.95.0
      - if: runner.os == 'Linux'
        run: .ci/full
      - if: runner.os != 'Linux'
        run: cargo test --locked --workspace --no-fail-fast
