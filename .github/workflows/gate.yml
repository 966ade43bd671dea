# Runs the action of this repository on one of its examples. Elsewhere, "uses" is hone/hone@REF.
name: gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: ./
        with:
          packages: ./examples/stream
          threshold: 5%
