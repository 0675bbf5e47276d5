name: Real Ubuntu against AMD's real repositories

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  catalog:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/ready
      - run: .venv/bin/rocmfleet catalog check

  rehearse:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        host: [focal, jammy-installer, noble, noble-amdrocm, resolute]
    env:
      HOST: ${{ matrix.host }}
    steps:
      - uses: actions/checkout@v4
      - run: make system .venv/ready
      - name: Let the job's user use KVM
        run: test ! -e /dev/kvm || sudo chown "$USER" /dev/kvm
      - run: >-
          .venv/bin/rocmfleet rehearse .github/rehearsal.yaml --limit "$HOST"
          --clean --engine vm --repositories real --junit report.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.host }}
          path: report.xml
