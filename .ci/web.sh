# shellcheck shell=bash
# Installs Chromium, so that the browser tests run and cannot be skipped, and lints the pages' scripts and styles.

if ! command -v chromedriver >/dev/null || ! command -v npx >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium chromium-driver
  command -v npx >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends npm
fi
export TIEOUT_TEST_BROWSER=required

(cd crates/web && npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings)
