# Pushing a version tag creates a draft release with the output of `cargo xtask package`. Publishing that release publishes its npm packages.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # This job also builds the platform-independent npm tarball and WebAssembly component.
          - { os: ubuntu-22.04, task: package }
          - { os: ubuntu-22.04-arm, task: package platform }
          - { os: macos-latest, task: package platform }
          - { os: windows-latest, task: package platform }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag matches the version
        if: github.ref_type == 'tag'
        run: grep --quiet --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --profile minimal --no-self-update && rustup default 1.100
      - run: cargo xtask ${{ matrix.task }}
      - run: npm ci --prefix tests
      - name: Run the suites that need no browser and no Storybook build on the binary
        run: |
          MCP_STORYBOOK_COMMAND=$(node --print 'JSON.stringify([path.resolve("target/dist/mcp-storybook")])')
          export MCP_STORYBOOK_COMMAND
          node --test tests/{installed-check,resolution,type-differential,yarn}.test.ts
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
