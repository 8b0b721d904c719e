# shellcheck shell=bash
# Installs PostgreSQL and Temporal. `with_servers COMMAND...` runs a command with both started on loopback.

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || ! command -v openssl >/dev/null; then
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql openssl
fi
if ! command -v temporal >/dev/null; then
  [ -x target/temporal/bin/temporal ] || micromamba create -y -q -p "$PWD/target/temporal" -c conda-forge temporalio-cli
  PATH=$PATH:$PWD/target/temporal/bin
fi

with_servers() (
  set -e
  state=$(mktemp -d) postgres_port=${POSTGRES_PORT:-25432} temporal_port=${TEMPORAL_PORT:-27233}
  programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
  # PostgreSQL refuses to run as root.
  owner() { (cd "$state" && if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$@"; else "$@"; fi); }
  trap 'kill ${temporal:-} || true; owner "$programs/pg_ctl" -s -D data -m immediate stop || true; rm -rf "$state"' EXIT
  [ "$(id -u)" != 0 ] || chown postgres "$state"

  TEMPORAL_VERSION_CHECK_DISABLED=1 temporal server start-dev --ip 127.0.0.1 --port "$temporal_port" --headless \
    --dynamic-config-value frontend.enableServerVersionCheck=false >"$state/temporal.log" 2>&1 &
  temporal=$!

  openssl rand -hex 12 >"$state/password"
  owner "$programs/initdb" -D data -U tieout --pwfile password -E UTF8 --no-sync >/dev/null 2>&1
  echo 'hostssl all all 127.0.0.1/32 scram-sha-256' >"$state/data/pg_hba.conf"
  owner openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \
    -addext basicConstraints=critical,CA:FALSE -keyout data/server.key -out data/server.crt 2>/dev/null
  owner "$programs/pg_ctl" -s -w -D data -l postgres.log -o "-l -h 127.0.0.1 -p $postgres_port -k $state" start

  for _ in $(seq 120); do
    temporal operator namespace describe -n default --address "127.0.0.1:$temporal_port" >/dev/null 2>&1 && break
    sleep 1
  done
  login=tieout:$(cat "$state/password")
  export TIEOUT_TEST_POSTGRES="postgres://$login@localhost:$postgres_port/postgres?sslrootcert=$state/data/server.crt"
  export TIEOUT_TEST_TEMPORAL=127.0.0.1:$temporal_port TIEOUT_TEST_SERVERS=required
  "$@"
)

check_workers() {
  cargo clippy --locked --package tieout --all-targets --features temporal -- -D warnings
  with_servers cargo test --locked --package tieout --features temporal --test cli workers::
}
