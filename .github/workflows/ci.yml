name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      # The tests of the packages mount file systems, in namespaces of their own.
      options: --privileged --init
    steps:
      - name: Install what the actions need
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git zstd

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Let git read the checkout, which belongs to another user
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/npu-workbench
          key: ci-${{ github.sha }}
          restore-keys: ci-

      - run: .ci/run
