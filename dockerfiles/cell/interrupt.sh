#!/bin/bash
# As the steps' user: asks that user's processes to end, as Ctrl-C would, and says "done" if they have
# within 3 s. make and Ninja then remove the files that they have half made.
kill -TERM -1

any_left() {
  local process
  for process in /proc/[0-9]*; do
    [[ ${process#/proc/} -eq $$ ]] || ! kill -0 "${process#/proc/}" 2>/dev/null || return 0
  done
  return 1
}

for _ in {1..60}; do
  any_left || exec echo 'done'
  sleep 0.05
done
