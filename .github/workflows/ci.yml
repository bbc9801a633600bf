# The checks that a hosted runner can make. `.ci/run` adds those that need V8, real agents or published sessions.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo clippy --locked --all-targets -- --deny warnings
      - run: cargo test --locked --no-fail-fast
      - run: .ci/try-wheel
      - run: .ci/try-action target/debug/backseat
        if: runner.os == 'Linux'

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt && rustup default 1.95
      - run: cargo fmt --all --check
      - name: Install oxlint and TypeScript
        run: |
          cp .ci/package.json "$RUNNER_TEMP"
          npm install --prefix "$RUNNER_TEMP" --no-audit --no-fund --ignore-scripts
          echo "$RUNNER_TEMP/node_modules/.bin" >>"$GITHUB_PATH"
      - run: oxlint --deny-warnings
      - name: Check types
        run: |
          for project in $(git ls-files '*tsconfig.json'); do
            tsc --project "$project" --typeRoots "$RUNNER_TEMP/node_modules/@types"
          done
