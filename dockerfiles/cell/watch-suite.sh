# shellcheck shell=bash
# usage: . watch-suite.sh EXIT_LINE ROOT [RESULT_PATTERN...]; SCRIPT; rdmatrix_end "$?"
# For a script whose exit code may be excused by known failures. It does what it would unwatched, and says in
# RDMATRIX_ENV whether it got to its last command, and whether its failure was not the suite's. The suite is
# whichever command writes results. EXIT_LINE is that of the script's last command if this is exit or exec, or else 0.

rdmatrix_report=$RDMATRIX_ENV rdmatrix_exit_line=$1 rdmatrix_root=$2 rdmatrix_patterns=("${@:3}")

rdmatrix_say() {
  printf '\nRDMATRIX_WATCH=%s\n' "${1%%$'\n'*}" >>"$rdmatrix_report"
}

rdmatrix_results() {
  ((${#rdmatrix_patterns[@]})) || return 0
  set +ef
  shopt -s nullglob globstar
  IFS=
  # shellcheck disable=SC2068 # They are to be globbed.
  cd "$rdmatrix_root" && command -p stat --dereference --format '%n %i %s %y' -- ${rdmatrix_patterns[@]}
  return 0
}

# The command that bash announced last, whether its end is still to be looked at, and whether that announcement looked at an end.
rdmatrix_command='' rdmatrix_running='' rdmatrix_looked=''
# The result files, how many commands have ended since they changed if they have, and whether the suite has failed in the foreground.
rdmatrix_seen=$(rdmatrix_results 2>/dev/null) rdmatrix_since='' rdmatrix_suite_failed=''
# The command that a failure would now be due to, unless that is the suite. The same for each variable that holds a code.
rdmatrix_other=''
declare -A rdmatrix_other_in=()

# rdmatrix_ended CODE PIPESTATUS...
rdmatrix_ended() {
  [[ $rdmatrix_running ]] || return 0
  local now status failures=0
  now=$(rdmatrix_results)
  rdmatrix_since=${rdmatrix_since:+$((rdmatrix_since + 1))} rdmatrix_running=''
  [[ $now == "$rdmatrix_seen" ]] || rdmatrix_since=0 rdmatrix_other='' rdmatrix_suite_failed=${1#0}
  rdmatrix_seen=$now
  # SIGPIPE is how the likes of yes end.
  for status in "${@:2}"; do [[ $status == 0 || $status == 141 ]] || failures=$((failures + 1)); done

  if [[ $1 == 0 && "$rdmatrix_command " == @(echo|printf|set|true|:)\ * ]]; then
    return 0
  elif ((${rdmatrix_since:-$#} < $# - 1 && failures < 2)) || [[ $rdmatrix_command == wait* && ! $rdmatrix_suite_failed ]]; then
    rdmatrix_other=''
  else
    rdmatrix_other=$rdmatrix_command
  fi
}

# rdmatrix_starts COMMAND. One that only stores or tests an exit code passes on where that came from.
rdmatrix_starts() {
  local plain=${1//[\"\ ]/} name
  plain=${plain#\(\(}
  [[ $plain != ++* ]] || plain=${plain:2:-2}++
  name=${plain%%[^A-Za-z_0-9]*} rdmatrix_command=$1 rdmatrix_running=1
  # With =~ the script would lose its BASH_REMATCH.
  if [[ $name && $1 == @("$name="|\(\()* && ${plain#"$name"} == @(=[1-9]*([0-9])|=\$\?|=\$\(\(*|=\$\{PIPESTATUS*|[+\|][+=]*) ]]; then
    rdmatrix_running=''
    rdmatrix_other_in[$name]=${rdmatrix_other_in[$name]:-$rdmatrix_other}
  elif [[ $1 == @(exit|test|\[|\(\()* ]]; then
    for name in "${!rdmatrix_other_in[@]}"; do
      [[ " $1 " == *[^A-Za-z_0-9]"$name"[^A-Za-z_0-9]* ]] || continue
      [[ ! $rdmatrix_running ]] || rdmatrix_other='' rdmatrix_running=''
      rdmatrix_other=${rdmatrix_other:-${rdmatrix_other_in[$name]}}
    done
  fi
}

# Results that are written on another host, or only in an EXIT trap, do not show which command is the suite.
rdmatrix_blame() {
  [[ ! $rdmatrix_other || ! $rdmatrix_since || ! $rdmatrix_seen ]] || rdmatrix_say "its exit code is that of another command: $rdmatrix_other"
}

# rdmatrix_before CODE LINE COMMAND PIPESTATUS... LAST_ARGUMENT
rdmatrix_before() {
  rdmatrix_looked=$rdmatrix_running
  [[ $3 != "$rdmatrix_command" ]] || rdmatrix_looked=1
  rdmatrix_ended "$1" "${@:4:$#-4}"
  rdmatrix_starts "$3"
  if [[ $3 == 'rdmatrix_end "$?"' || ($3 == exit* && $2 == "$rdmatrix_exit_line") ]]; then rdmatrix_blame; fi
  if [[ ($3 == exit* || $3 == exec*) && $2 == "$rdmatrix_exit_line" ]]; then rdmatrix_say end; fi
}

# Bash gets here after a failure only when that was in front of &&.
rdmatrix_end() {
  if [[ $1 == 0 || $- != *e* ]]; then rdmatrix_say end; else rdmatrix_say 'the script stopped before: the command after &&'; fi
  exit "$1"
}

# After its first failure the script goes on to just before the next command, to learn which that is.
rdmatrix_stop() {
  trap - DEBUG
  if [[ $1 == 'rdmatrix_end "$?"' ]]; then rdmatrix_say end; else rdmatrix_say "the script stopped before: $1"; fi
  set -e
  exit "$rdmatrix_code"
}

# A subshell is left to stop by itself: with no last command of ours, it could still end in success. So only the
# script's text can tell whether more was to come. Bash changes the spacing of the commands that it names.
rdmatrix_subshell_failed() {
  local text command=${1//[[:space:]\;\\]/}
  text=$(<"$0")
  text=${text//[[:space:]\;\\]/}
  if [[ $text == *"$command"[\)\}]* || $text == *"${command}fi"* ]]; then
    rdmatrix_say subshell
  else
    rdmatrix_say "a subshell stopped at: $1"
  fi
}

# rdmatrix_failed CODE COMMAND PIPESTATUS... Succeeds if the script is to stop.
rdmatrix_failed() {
  if ((BASH_SUBSHELL)); then
    [[ $- != *e* ]] || rdmatrix_subshell_failed "$2"
    return 1
  fi
  if ((${#FUNCNAME[@]} > 2)); then
    # Bash does not announce the commands of a function.
    rdmatrix_command=$2 rdmatrix_running=1
  elif [[ $rdmatrix_looked ]]; then
    # It has announced this trap as if the failed command were starting, which for a subshell is the first that we hear.
    rdmatrix_running='' rdmatrix_other=${rdmatrix_other:+$2}
  fi
  rdmatrix_ended "$1" "${@:3}"
  [[ $- == *e* ]] || return 1
  if [[ $2 == \(*\&\&* && $(<"$rdmatrix_report") != *RDMATRIX_WATCH=subshell ]]; then
    rdmatrix_say "a subshell stopped before: the command after &&"
  fi
  rdmatrix_code=$1
  trap - ERR
  rdmatrix_blame
  set +ex -o functrace
}

set -o errtrace
trap '{ ! rdmatrix_failed "$?" "$BASH_COMMAND" "${PIPESTATUS[@]}" || trap "rdmatrix_stop \"\$BASH_COMMAND\"" DEBUG; } 2>/dev/null' ERR
# The last argument keeps $_ as the script left it.
trap '{ rdmatrix_before "$?" "$LINENO" "$BASH_COMMAND" "${PIPESTATUS[@]}" "$_"; } 2>/dev/null' DEBUG
