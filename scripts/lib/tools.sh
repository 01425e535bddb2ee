# shellcheck shell=bash
# Programs that Debian does not have.

# require_tools COMMAND...: puts each on PATH, fetching conda-forge's package of that name if need be.
require_tools() {
  local command prefix
  for command; do
    ! command -v "$command" >/dev/null || continue
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/rdmatrix-tools/$command
    if [[ ! -d $prefix/conda-meta ]]; then
      command -v micromamba >/dev/null || die "$command is missing" "install it, or micromamba to have it fetched from conda-forge"
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$command" >&2
    fi
    PATH=$PATH:$prefix/bin:$prefix/libexec/docker/cli-plugins:$prefix/lib/docker/cli-plugins
  done
}
