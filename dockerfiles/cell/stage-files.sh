#!/bin/bash
# usage: stage-files.sh all|note|new STAGE MOST_BYTES PATTERN...
# Copies what the patterns match in the source into the folder STAGE, and says which match nothing.
#   all    files and folders
#   note   nothing: it only remembers the files, before a step
#   new    the files that have been written since, so that no earlier attempt's are taken for the step's
set -euo pipefail
shopt -s nullglob globstar
which=$1 stage=$2 room=$3
shift 3
rm -rf "$stage"
mkdir "$stage"
cd /home/rdmatrix/src
[[ $which != note ]] || : >"$stage.before"

stamp() { stat --dereference --format '%d %i %s %y' -- "$1"; }

is_wanted() {
  case $which in
    all) [[ -e $1 ]] ;;
    note) [[ ! -f $1 ]] || stamp "$1" >>"$stage.before" || exit; false ;;
    new) [[ -f $1 ]] && ! grep -qxF "$(stamp "$1")" "$stage.before" ;;
  esac
}

# With no field separator, an unquoted pattern is globbed and nothing else.
IFS=
index=0 wanted=() owners=()
for pattern in "$@"; do
  found=false
  for match in $pattern; do
    is_wanted "$match" || continue
    wanted+=("$match") owners+=("$index") found=true
  done
  $found || echo "missing$index=1"
  index=$((index + 1))
done

# Measured first, or the copy could fill the engine's disk. du reports a dangling link, and goes on.
total=0
((${#wanted[@]} == 0)) ||
  total=$(printf '%s\0' "${wanted[@]}" | { du -sbcL --files0-from=- 2>/dev/null || true; } | tail -n 1 | cut -f 1)
echo "bytes=$total"

if ((total <= room)); then
  for index in "${!wanted[@]}"; do
    # A dangling link inside a folder makes cp fail after it has copied everything else.
    cp -RL --parents -- "${wanted[index]}" "$stage" ||
      { [[ $which == all ]] || exit 1; echo "partial${owners[index]}=1"; }
  done
fi
echo 'done'
