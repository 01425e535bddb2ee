# shellcheck shell=bash
# The end of each task's batch script. The arguments are the task's rdmatrix command.

# The submitting rdmatrix reports to GitHub.
unset GITHUB_ACTIONS

# Podman has no daemon, so the task serves its API for as long as it needs it.
if [[ -z ${DOCKER_HOST:-}${DOCKER_CONTEXT:-} && ! -w /var/run/docker.sock ]] && command -v podman >/dev/null; then
  folder=$(mktemp -d)
  export DOCKER_HOST=unix://$folder/podman.sock
  podman system service --time=0 "$DOCKER_HOST" &
  service=$!
  trap 'kill "$service"; rm -rf "$folder"' EXIT
  for _ in {1..100}; do [[ -S $folder/podman.sock ]] || sleep 0.1; done
  "$@"
else
  exec "$@"
fi
