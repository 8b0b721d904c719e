# shellcheck shell=bash
# Lints and type-checks the benchmarks' Python, and lints the shell scripts.

if ! python3 -c 'import ensurepip' 2>/dev/null || ! command -v shellcheck >/dev/null; then
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv shellcheck
fi
python3 -m venv target/lint
target/lint/bin/pip install -q --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
target/lint/bin/ruff check --no-cache --line-length 120 bench
target/lint/bin/ruff format --no-cache --line-length 120 --check bench
target/lint/bin/mypy --strict --ignore-missing-imports --cache-dir target/lint/cache bench
shellcheck --external-sources .ci/run .ci/*.sh bench/*.sh
