name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: The tag must name the version, since installers find the archives by it
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: .ci/third-party-licenses >THIRD-PARTY-LICENSES.txt
      # On Linux it builds in a container with glibc 2.28, and fails if the binary needs a newer one.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: "1.95"
          args: --release --features v8 --out wheels
      - name: Pack the wheel's binary as an archive too
        run: |
          .ci/release-archive "target/${{ matrix.target }}/release/backseat${{ matrix.ending }}" dist
          cp wheels/*.whl dist
      - run: .ci/try-wheel dist/*.whl
      - name: Try the archive on both engines, away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          cp -r "$GITHUB_WORKSPACE/dist" .
          if [ "$RUNNER_OS" = Windows ]; then unzip -q dist/*.zip; else tar -xzf dist/*.tar.gz; fi
          for engine in quickjs v8; do ./backseat-*/backseat${{ matrix.ending }} lint --demo --engine "$engine"; done
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.zip *.whl >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz *.zip *.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
