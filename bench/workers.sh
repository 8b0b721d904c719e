#!/usr/bin/env bash
# Companies closed in a minute: embedded, and by one and two Temporal workers that take one company at a time.
# Usage: source .ci/servers.sh && with_servers bench/workers.sh BINARY [COMPANIES]
set -euo pipefail
tieout=$(realpath "$1") count=${2:-50} work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT
cd "$work"
export TEMPORAL_ADDRESS=$TIEOUT_TEST_TEMPORAL

for seed in $(seq "$count"); do
  "$tieout" demo "clients/$seed" --seed "$seed" >/dev/null 2>&1
  rm -r "clients/$seed/.tieout"
  sed -i "1i id = \"c$seed\"" "clients/$seed/tieout.toml"
done
"$tieout" close-all clients --period 2026-01 >/dev/null 2>&1
"$tieout" backup clients --out start.db >/dev/null

for workers in 0 1 2; do
  export TIEOUT_QUEUE=bench_$$_$workers
  export TIEOUT_STORE=${TIEOUT_TEST_POSTGRES/\/postgres\?//$TIEOUT_QUEUE?} RAYON_NUM_THREADS=1
  psql -qX -c "CREATE DATABASE $TIEOUT_QUEUE" "$TIEOUT_TEST_POSTGRES"
  "$tieout" restore start.db >/dev/null
  through=()
  for _ in $(seq "$workers"); do
    through=(--workers)
    "$tieout" worker --jobs 1 2>/dev/null &
  done
  start=$(date +%s%N)
  "$tieout" close-all --period 2026-03 "${through[@]}" >/dev/null 2>&1
  echo "$workers workers: $((count * 60000000000 / ($(date +%s%N) - start))) companies a minute"
  jobs -p | xargs -r kill
  wait
done
