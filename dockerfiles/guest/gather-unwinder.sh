#!/bin/bash
# usage: gather-unwinder.sh OUT
# Copies eu-stack into OUT with its libraries and its loader, so that it runs among any cell's files.
set -euo pipefail
shopt -s inherit_errexit

out=$1
program=$(command -v eu-stack)
mkdir -p "$out"
cp "$program" "$out"
ldd "$program" | awk '$2 == "=>" { print $3 }' | xargs cp --dereference --target-directory="$out"
cp --dereference /usr/bin/ld.so "$out"
"$out/ld.so" --library-path "$out" "$out/eu-stack" --version
