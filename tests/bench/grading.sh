#!/bin/bash
# Times `stackyard grade` on a class and on one ten times its size, beside a grader that starts one
# luajit process for each test, as many at once as there are processors.
set -euo pipefail
stackyard=$(realpath "$(dirname "$0")/../../build/stackyard")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

students=300
tests=20

mkdir problem
for test in $(seq $tests); do
    seq $((test * 5)) > problem/$test.in
    echo $((test * 5 * (test * 5 + 1) / 2)) > problem/$test.out
done

# make_class COUNT: no two students' files are the same.
make_class() {
    mkdir class$1
    for student in $(seq $1); do
        echo "var sum$student = 0;
for (var n = readNumber(); n != nil; n = readNumber()) sum$student = sum$student + n;
print sum$student;" > class$1/$student.lox
    done
}

# The least of three runs, in milliseconds.
best_of_three() {
    for _ in 1 2 3; do
        start=${EPOCHREALTIME/[.,]/}
        "$@"
        echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
    done | sort -n | sed -n 1p
}

grade() {
    "$stackyard" grade problem class$1 --strict --format csv --output marks.csv
}

# Only runs the tests: it neither confines them nor checks their output.
start_luajit_for_each_test() {
    seq $students | xargs -P "$(nproc)" -n 25 sh -c \
        'for student; do for test in problem/*.in; do luajit sum.lua < $test; done; done' sh > /dev/null
}

echo 'local sum = 0 for n in io.lines() do sum = sum + n end print(sum)' > sum.lua
make_class $students
make_class $((students * 10))
small=$(best_of_three grade $students)
large=$(best_of_three grade $((students * 10)))
peer=$(best_of_three start_luajit_for_each_test)

awk -v students=$students -v tests=$tests -v small="$small" -v large="$large" -v peer="$peer" 'BEGIN {
    printf "grade, %d submissions x %d tests: %d ms\n", students, tests, small
    printf "grade, %d submissions x %d tests: %d ms (%.1f times as long)\n", students * 10, tests, large, large / small
    printf "one luajit process for each of %d tests: %d ms (%.1f times as long)\n", students * tests, peer, peer / small
}'
