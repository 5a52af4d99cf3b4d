#!/usr/bin/env bash
# Pin every requirements file from the lower bounds in pyproject.toml, in one resolution. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
trap 'rm -f uv.lock' EXIT
pin() { uv export --quiet --no-hashes --no-annotate --no-header "$@"; }

pin --extra course > requirements.txt
for group in checks browser installs grading book benchmarks; do
    pin --only-group "$group" | grep --invert-match --line-regexp --fixed-strings --file requirements.txt \
        > "requirements/$group.txt"
done
