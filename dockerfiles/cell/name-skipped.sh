# shellcheck shell=bash
# Sourced in front of a script whose failure may be excused, and which ends in `rdmatrix_end "$?"`.
# The script still stops at its first failure, with the same exit code. But it does so just before
# the command that would have come next, and names that in RDMATRIX_ENV.

rdmatrix_report=$RDMATRIX_ENV

rdmatrix_skips() {
  printf '\nRDMATRIX_SKIPPED=%s\n' "${1%%$'\n'*}" >>"$rdmatrix_report"
}

# Bash gets here after a failure only when that was in front of &&.
rdmatrix_end() {
  [[ $1 == 0 || $- != *e* ]] || rdmatrix_skips 'the command after &&'
  exit "$1"
}

rdmatrix_stop() {
  trap - DEBUG
  [[ $1 == 'rdmatrix_end "$?"' ]] || rdmatrix_skips "$1"
  exit "$rdmatrix_code"
}

# A subshell is left to stop by itself: with no last command of ours, it could still end in success.
rdmatrix_failed() {
  [[ $- == *e* && $BASH_SUBSHELL == 0 ]] || return 1
  rdmatrix_code=$1
  trap - ERR
  set +ex -o functrace
}

set -o errtrace
trap '{ ! rdmatrix_failed "$?" || trap "rdmatrix_stop \"\$BASH_COMMAND\"" DEBUG; } 2>/dev/null' ERR
