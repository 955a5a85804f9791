#!/usr/bin/env bash
# Puts Debian's Stockfish 15.1 at DIR/stockfish, without root, unless a 15.1 can already be found.
# The engine is optional, so where it cannot be had this says why and still exits with 0.
#   fetch-stockfish.sh [--force] DIR     --force: fetch even if the system has one
set -euo pipefail

force=false
if [ "${1:-}" = --force ]; then force=true; shift; fi
mkdir -p "${1:?usage: fetch-stockfish.sh [--force] DIR}"
target=$(cd "$1" && pwd)/stockfish

is_15_1() {
    [ -f "$1" ] && [ -x "$1" ] &&
        grep -Eq '^id name Stockfish 15\.1( |$)' <<<"$(printf 'uci\nquit\n' | "$1" 2>/dev/null)"
}

give_up() {
    echo "Stockfish 15.1 was not fetched: $1. The 87 classical concepts need it." >&2
    exit 0
}

is_15_1 "$target" && exit 0
if ! $force; then
    IFS=: read -ra folders <<<"$PATH:/usr/games:/usr/local/games"
    for folder in "${folders[@]}"; do
        is_15_1 "$folder/stockfish" && exit 0
    done
fi
[ -e "$target" ] && give_up "$target is another program"
command -v apt-get >/dev/null && command -v dpkg-deb >/dev/null ||
    give_up "this system has no apt-get"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
options=(-o "APT::Sandbox::User=$(id -un)")

download() {
    local version
    version=$(apt-cache "${options[@]}" madison stockfish 2>log |
        awk '$3 ~ /^15\.1-/ && !found++ { print $3 }')
    [ -n "$version" ] && apt-get "${options[@]}" download "stockfish=$version" >log 2>&1
}

if ! download; then
    # The system's package lists may be missing or stale, and only root can renew them.
    mkdir -p lists/partial cache/archives/partial
    options+=(-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
    apt-get "${options[@]}" update >log 2>&1 || true # one bad source need not matter
    download || give_up "apt-get could not download version 15.1, which Debian 12 has"
fi

dpkg-deb -x stockfish_*.deb package
install -m 755 package/usr/games/stockfish "$target.partial"
if ! is_15_1 "$target.partial"; then
    rm -f "$target.partial"
    give_up "the package's program does not run here"
fi
mv "$target.partial" "$target"
echo "Fetched Stockfish 15.1 to $target"
