name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
        include:
          - { system: ubuntu-latest, python: "3.12" }
          - { system: ubuntu-latest, python: "3.13" }
          - { system: ubuntu-latest, python: "3.14" }
          - { system: macos-15-intel, python: "3.13" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: npm install
      - run: python start.py test
