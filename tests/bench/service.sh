#!/bin/bash
# Measures the server under its default settings, on loopback: small jobs a second beside nginx's
# constant reply, a short job's latency among endless loops, and memory.
set -euo pipefail
stackyardd=$(realpath "$(dirname "$0")/../../build/stackyardd")
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"

# Leaves the server's address in $url, and its process in $server.
start_server() {
    "$stackyardd" --listen 127.0.0.1:0 --data-dir data > banner 2> log &
    server=$!
    started+=("$server")
    until url=$(grep -om1 'http://[0-9.:]*' banner); do kill -0 "$server" && sleep 0.05; done
}

# nginx cannot choose a free port, so it takes one that a server has just given up.
start_nginx() {
    start_server
    kill "$server"
    wait "$server"
    nginx_url=$url
    cat > nginx.conf <<END
daemon off; worker_processes 1; pid nginx.pid; error_log stderr; events {}
http {
    access_log off; keepalive_requests 1000000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen ${url#http://}; location / { return 200 '{"status": "ok"}'; } }
}
END
    PATH=$PATH:/usr/sbin nginx -p "$work" -e stderr -c nginx.conf &
    started+=($!)
    curl -so /dev/null --retry 10 --retry-connrefused "$nginx_url"
}

# write_script NAME SOURCE
write_script() {
    echo "wrk.method = 'POST' wrk.body = [[{\"language\": \"lox\", \"source\": \"$2\"}]]" > "$1.lua"
}

# load NAME URL WRK_OPTION...: fails on any error, and leaves wrk's report in NAME.report.
load() {
    wrk -t1 --latency --timeout 60s -s "$1.lua" "${@:3}" "$2/v1/run" > "$1.report"
    if grep -E 'Non-2xx|Socket errors' "$1.report" >&2; then return 1; fi
}

rate() {
    load short "$1" -c64 -d5s
    awk '/Requests\/sec/ { print int($2) }' short.report
}

memory() {
    for process in $server $(cat /proc/"$server"/task/*/children); do
        cat "/proc/$process/smaps_rollup"
    done | awk -v label="$1" '/^Pss:/ { total += $2 } END { printf "PSS %s: %.1f MiB\n", label, total / 1024 }'
}

write_script short 'print 10 + 20;'
write_script endless 'while (true) {}'
cat >> endless.lua <<'END'
function response(status, headers, body)
    if not body:find('"instruction_limit"') then print("Non-2xx: a loop ended with " .. body) end
end
END
start_nginx
start_server
curl -so /dev/null "$url/readyz"
memory idle

jobs=0
for _ in 1 2 3; do
    theirs=$(rate "$nginx_url")
    ours=$(rate "$url")
    jobs=$((jobs + ours * 5))
    awk "BEGIN { printf \"%d jobs a second, nginx %d: %.2f of its rate\n\", $ours, $theirs, $ours / $theirs }"
    memory "after $jobs jobs"
done

load short "$url" -c1 -d2s
awk '$1 == "50%" { print "a short job alone: median " $2 }' short.report

load endless "$url" -c8 -d20s &
loops=$!
sleep 1
load short "$url" -c1 -d15s
wait "$loops"
awk '$1 == "99%" { print "a short job among 8 endless loops: 99th percentile " $2 }' short.report
awk '/requests in/ { print $1 " loops ended, all as instruction_limit" }' endless.report

curl -s "$url/v1/run" -d '{"language": "lox", "source": "var a; while (true) a = [a, 1];"}' | grep -q heap_limit
sleep 3
memory "after a job that filled its heap"
