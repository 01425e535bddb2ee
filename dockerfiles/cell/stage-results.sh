#!/bin/bash
# usage: stage-results.sh before|after STAGE PATTERN...
# Before a step, notes the files that the patterns match. After it, copies those that are new or have
# been written since into the folder STAGE, so that no earlier attempt's results are read as its own,
# and says which patterns match none of them.
set -euo pipefail
shopt -s nullglob globstar
moment=$1 stage=$2
shift 2
rm -rf "$stage"
mkdir "$stage"
cd /home/rdmatrix/src
[[ $moment == after ]] || : >"$stage.before"

# With no field separator, an unquoted pattern is globbed and nothing else.
IFS=
index=0
for pattern in "$@"; do
  found=false
  for file in $pattern; do
    [[ -f $file ]] || continue
    stamp=$(stat --dereference --format '%d %i %s %y' -- "$file")
    if [[ $moment == before ]]; then
      echo "$stamp" >>"$stage.before"
    elif ! grep -qxF "$stamp" "$stage.before"; then
      cp -L --parents -- "$file" "$stage"
      found=true
    fi
  done
  $found || echo "missing$index=1"
  index=$((index + 1))
done
echo 'done'
