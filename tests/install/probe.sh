#!/bin/sh
# probe.sh URL: fails unless the server there runs a job and serves the playground.
set -eu

# expect TEXT CURL_ARGUMENT...
expect() {
    text=$1
    shift
    reply=$(curl -fsS --noproxy '*' --max-time 60 "$@")
    case $reply in
    *"$text"*) ;;
    *) printf 'The reply of %s lacks %s:\n%.500s\n' "$1" "$text" "$reply" >&2 && exit 1 ;;
    esac
}

expect '"stdout":"30\n"' "$1/v1/run" -d '{"language": "lox", "source": "print 10 + 20;"}'
expect '"stdout":"30\n"' "$1/v1/run" -d '{"language": "python", "source": "print(10 + 20)"}'
if [ -e /usr/bin/riscv64-linux-gnu-g++ ]; then
    expect '"exit_code":42' "$1/v1/run" -d '{"language": "cpp", "source": "int main() { return 42; }"}'
fi
expect 'src="playground/main.js"' "$1/"
expect 'v1/run' "$1/playground/main.js"
expect '/v1/judge:' "$1/openapi.yaml"
