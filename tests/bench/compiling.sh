#!/bin/bash
# Times compiling and judging a typical contest solution in C++ on small tests, beside `g++ -O2` and
# a native run for each test. It then does the same for a class. No two sources are the same, so
# nothing comes from the cache of executables.
set -euo pipefail
stackyard=$(realpath "$(dirname "$0")/../../build/stackyard")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME=$work/cache

students=${STUDENTS:-300}
tests=20
rounds=7

mkdir problem class
for test in $(seq $tests); do
    { echo $((test * 5)); seq $((test * 5)); } > problem/$test.in
    echo $((test * 5)) > problem/$test.out
done

write_solution() {
    cat <<END
#include <bits/stdc++.h>
using namespace std;
int main() {
    ios::sync_with_stdio(false);
    int n;
    cin >> n;
    vector<long long> values(n);
    for (auto &value : values) cin >> value;
    sort(values.begin(), values.end());
    map<long long, int> seen;
    for (auto value : values) seen[value + $1]++;
    cout << seen.size() << "\n";
}
END
}
for student in $(seq "$students"); do write_solution "$student" > "class/$student.cpp"; done

milliseconds() {
    start=${EPOCHREALTIME/[.,]/}
    "$@"
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

median() {
    sort -n "$1" | sed -n $(((rounds + 1) / 2))p
}

grade() {
    "$stackyard" grade problem "$1" --strict --format csv --output marks.csv
}

# Only compiles and runs: it neither confines the program nor checks its output.
cat > native.sh <<'END'
for source; do
    g++ -O2 "$source" -o "$source.out"
    for test in problem/*.in; do "./$source.out" < "$test"; done
    rm "$source.out"
done > /dev/null
END

native_class() {
    find class -name '*.cpp' | xargs -P "$(nproc)" -n 5 sh -e native.sh
}

# The first compile leaves the header to be precompiled in the background.
first=$(milliseconds "$stackyard" compile class/1.cpp -o first.elf)
for _ in $(seq 600); do
    compgen -G 'cache/stackyard/*.gch' > /dev/null || sleep 0.2
done

for _ in $(seq $rounds); do
    milliseconds grade class/1.cpp >> ours
    milliseconds sh -e native.sh class/1.cpp >> theirs
done
class=$(milliseconds grade class)
peer=$(milliseconds native_class)

awk -v students="$students" -v tests=$tests -v first="$first" -v ours="$(median ours)" \
    -v theirs="$(median theirs)" -v class="$class" -v peer="$peer" 'BEGIN {
    printf "the first compile, before the header is precompiled: %d ms\n", first
    printf "g++ -O2 and %d native runs: %d ms\n", tests, theirs
    printf "grade, 1 submission x %d tests: %d ms (%.2f of that; the target is 0.50)\n", tests, ours, ours / theirs
    printf "g++ -O2 and native runs for %d submissions: %.1f s\n", students, peer / 1000
    printf "grade, %d submissions x %d tests: %.1f s (%.2f of that)\n", students, tests, class / 1000, class / peer
}'
