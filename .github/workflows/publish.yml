# Publishes the npm tarballs of a release. The platform packages are first, because the main package depends on them.
name: Publish

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          registry-url: https://registry.npmjs.org
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.tgz'
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
      - run: for tarball in ./mcp-storybook-rs-[a-z]*.tgz ./mcp-storybook-rs-[0-9]*.tgz; do npm publish "$tarball"; done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
