#!/bin/sh
# serve.sh COMMAND...: waits for the command to serve, probes it, runs $HEALTHCHECK, and stops it.
set -eu
[ "$(id -u)" -ne 0 ]
output=$(mktemp)
"$@" >"$output" &
server=$!
until grep -q 'listening on' "$output"; do
    kill -0 $server || { cat "$output" && exit 1; }
    sleep 0.5
done
"$(dirname "$0")/probe.sh" http://127.0.0.1:8080
sh -c "${HEALTHCHECK:-true}"
kill $server
wait $server || [ "$1" = make ] # which reports the signal as a failure
