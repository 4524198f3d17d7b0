#!/bin/bash
# Times Python beside Debian's own python3: one tiny script over HTTP, the scripts in scripts/
# through the command line and over HTTP, and grading a class. PARTS picks some of those three.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
stackyard=$here/../../build/stackyard
python=/usr/bin/python3
work=$(mktemp -d)
trap 'kill "$server"; wait; rm -rf "$work"' EXIT
cd "$work"

"${stackyard}d" --listen 127.0.0.1:0 --data-dir data --max-open-instructions 150000000000 \
    --max-open-heap-bytes 2GiB > banner 2> log &
server=$!
until url=$(grep -om1 'http://[0-9.:]*' banner); do kill -0 "$server" && sleep 0.05; done

# microseconds COMMAND...: the time of one run, whose output is left in `printed`.
microseconds() {
    local start=${EPOCHREALTIME/[.,]/}
    "$@" < /dev/null > printed || exit
    echo $((${EPOCHREALTIME/[.,]/} - start))
}

best_of_three() {
    for _ in 1 2 3; do microseconds "$@"; done | sort -n | sed -n 1p
}

median() {
    sort -n | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'
}

# ---- print(1) ----

# post COUNT: so many requests, one after another on one connection. Prints each one's time.
post() {
    curl -fs --noproxy '*' -w '%{stderr}%{time_total}\n' "$url/v1/run?[1-$1]" \
        -d '{"language": "python", "source": "print(1)"}' 2>&1 > replies | awk '{ print $1 * 1e6 }'
    [ "$(grep -o '"stdout":"1\\n"' replies | wc -l)" = "$1" ]
}

start() {
    ours=$(post 500 | median)
    rested=$(for _ in $(seq 15); do sleep 0.5 && post 1; done | median)
    peer=$(for _ in $(seq 200); do microseconds $python -I -c 'print(1)'; done | median)
    awk -v ours="$ours" -v rested="$rested" -v peer="$peer" 'BEGIN {
        printf "python3 -I -c print(1): %.2f ms\n", peer / 1000
        printf "print(1) over HTTP: %.2f ms (%.2f of that; the target is at most 0.5)\n", ours / 1000, ours / peer
        printf "the same on a server that had gone idle: %.2f ms (%.2f)\n", rested / 1000, rested / peer
    }'
}

# ---- Whole scripts ----

# Prints the script's name and its three times.
time_script() {
    limits=(--instructions 150000000000 --heap-bytes 2GiB --output-bytes 16MiB)
    peer=$(best_of_three $python -I "$1") && mv printed expected &&
        local=$(best_of_three "$stackyard" run "$1") && cmp printed expected >&2 &&
        remote=$(best_of_three "$stackyard" run "$1" --server "$url" "${limits[@]}") &&
        cmp printed expected >&2 && echo "$(basename "$1") $peer $local $remote"
}

scripts() {
    for script in "$here"/scripts/*.py; do time_script "$script" || exit; done | awk '
        BEGIN { printf "%-18s %10s %14s %8s\n", "script", "python3", "stackyard run", "HTTP" }
        { printf "%-18s %7d ms %13.2fx %7.2fx\n", $1, $2 / 1000, $3 / $2, $4 / $2
          local += log($3 / $2); remote += log($4 / $2) }
        END { printf "%-29s %13.2fx %7.2fx  (the target is at most 4)\n", "geometric mean",
              exp(local / NR), exp(remote / NR) }'
}

# ---- Grading ----

# make_class STUDENTS TESTS STEP: the nth test has n times STEP numbers. No two scripts are the same.
make_class() {
    rm -rf problem class
    mkdir problem class
    for student in $(seq "$1"); do
        cat > "class/$student.py" <<END
import sys


def read_numbers():
    return [int(line) for line in sys.stdin if line.strip()]


def main():
    total$student = 0
    for number in read_numbers():
        total$student += number
    print(total$student)


if __name__ == "__main__":
    main()
END
    done
    for test in $(seq "$2"); do
        seq $((test * $3)) > "problem/$test.in"
        echo $((test * $3 * (test * $3 + 1) / 2)) > "problem/$test.out"
    done
}

# Only runs the tests: it neither confines them nor checks their output.
start_python_for_each_test() {
    printf '%s\n' class/*.py | xargs -P "$(nproc)" -n 5 sh -c \
        'for script; do for test in problem/*.in; do '$python' -I $script < $test; done; done' sh
}

grading() {
    students=${STUDENTS:-300}
    tests=20
    for step in 5 500; do
        make_class "$students" $tests $step
        ours=$(microseconds "$stackyard" grade problem class --strict --format csv)
        peer=$(microseconds start_python_for_each_test)
        awk -v what="$students submissions x $tests tests of up to $((tests * step)) lines" \
            -v ours="$ours" -v peer="$peer" 'BEGIN {
            printf "grade, %s: %.1f s\n", what, ours / 1e6
            printf "one python3 for each test: %.1f s (%.1f times as long)\n", peer / 1e6, peer / ours
        }'
    done
}

for part in ${PARTS:-start scripts grading}; do $part; done
