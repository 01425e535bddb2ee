# shellcheck shell=bash
# How scripts/engine starts and ends each kind of engine. None changes the machine's network or firewall.

engine_kinds=(docker docker-26 docker-26-containerd podman podman-rootless)
rootless_user=61000

is_engine_kind() { [[ " ${engine_kinds[*]} " == *" $1 "* ]]; }

# unpack_programs FOLDER: a Debian 13 with its engines, so that they need not be installed over the machine's.
unpack_programs() {
  local root=$1/trixie
  [[ ! -d $root ]] || return 0
  say "Unpacking Debian 13's Docker and Podman into $root"
  rm -rf --one-file-system "$root.part"
  bootstrap --variant=essential --include=docker.io,podman,catatonit,uidmap,passwd trixie "$root.part" >&2
  chroot "$root.part" groupadd --gid "$rootless_user" rootless
  chroot "$root.part" useradd --uid "$rootless_user" --gid rootless --key UID_MAX="$rootless_user" rootless
  mv "$root.part" "$root"
}

# Sets `within` to the start of a command line that runs the rest with the /usr and /etc of that Debian.
# All else stays as on the machine, since tests mount its folders. /run starts empty, as after a reboot.
enter_programs() {
  local programs
  programs=$(readlink -m "$1/programs")
  mkdir -p "$programs"
  unpack_programs "$programs"
  cp --remove-destination --dereference /etc/resolv.conf /etc/hosts "$programs/trixie/etc"
  # shellcheck disable=SC2016 # for the inner shell
  within=(unshare --mount sh -ec 'mount -n -t tmpfs -o mode=755 run /run
    mount -n --bind "$0/etc" /etc; mount -n --bind "$0/usr" /usr; exec "$@"' "$programs/trixie")
}

# launch_docker FOLDER SOCKET SETTINGS
launch_docker() {
  # With --bridge=none dockerd deletes docker0, which would cut off another engine's containers.
  [[ ! -e /sys/class/net/docker0 ]] || die "this machine has a docker0 bridge, which a second engine would delete" \
    "stop the other engine first: systemctl stop docker.socket docker && ip link delete docker0"
  echo "$3" >"$1/daemon.json"
  # The last four flags keep the machine's network and firewall as they are.
  setsid "${within[@]}" dockerd --config-file "$1/daemon.json" --host "unix://$2" --pidfile "$1/docker.pid" \
    --data-root "$1/data" --exec-root "$1/run" --containerd-namespace rdmatrix \
    --iptables=false --ip-forward=false --ip-masq=false --bridge=none \
    </dev/null >"$1/dockerd.log" 2>&1 9>&- &
}

configure_podman() {
  local home=$1
  mkdir -p "$home/helpers" "$home/tmp"
  # Should anything ask for a bridge after all, it fails.
  ln -sf /usr/bin/false "$home/helpers/netavark"
  ln -sf /usr/bin/catatonit "$home/helpers/catatonit"
  cat >"$home/containers.conf" <<END
[containers]
netns = "host"
log_driver = "k8s-file"
# Podman's own defaults take CAP_SYS_RESOURCE.
default_ulimits = ["nofile=$(ulimit -Hn):$(ulimit -Hn)", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
helper_binaries_dir = ["$home/helpers"]
image_copy_tmp_dir = "$home/tmp"
[network]
network_config_dir = "$home/networks"
END
  cat >"$home/registries.conf" <<END
[[registry]]
location = "docker.io"
blocked = true
# Docker trusts loopback by default, and the tests' registry is there.
[[registry]]
location = "127.0.0.1"
insecure = true
END
}

# launch_podman FOLDER SOCKET UID
launch_podman() {
  local home=$1/podman
  configure_podman "$home"
  # The user makes the socket.
  chown --no-dereference "$3:$3" "$1" "$home" "$home/tmp"
  rm -f "$2"
  # Podman's containers would outlive its service, but not its PID namespace.
  # shellcheck disable=SC2016 # for the inner shell
  setsid "${within[@]}" unshare --pid --kill-child --mount-proc catatonit -- \
    sh -ec 'install -d -m 700 -o "$0" /run/podman-user; exec setpriv --reuid "$0" --regid "$0" --clear-groups "$@"' "$3" \
    env --ignore-environment --chdir=/ PATH=/usr/sbin:/usr/bin "HOME=$home" XDG_RUNTIME_DIR=/run/podman-user \
    "CONTAINERS_CONF=$home/containers.conf" "CONTAINERS_REGISTRIES_CONF=$home/registries.conf" \
    podman --root "$home/data" --runroot /run/podman-user/storage --storage-driver overlay \
    system service --time=0 "unix://$2" </dev/null >"$1/dockerd.log" 2>&1 9>&- &
  echo $! >"$1/docker.pid"
}

# launch_engine KIND FOLDER SOCKET: starts it in the background, as $!.
launch_engine() {
  local within=()
  if [[ $1 == docker ]]; then require dockerd=docker.io; else enter_programs "$2"; fi
  case $1 in
    docker | docker-26) launch_docker "$2" "$3" '{}' ;;
    docker-26-containerd) launch_docker "$2" "$3" '{"features": {"containerd-snapshotter": true}}' ;;
    podman) launch_podman "$2" "$3" 0 ;;
    podman-rootless) launch_podman "$2" "$3" "$rootless_user" ;;
  esac
}

# end_engine PID: asks it to stop.
end_engine() {
  # The process that holds Podman's namespace heeds no signal, and ends with its child.
  if [[ $(<"/proc/$1/comm") == unshare ]]; then pkill --parent "$1"; else kill "$1"; fi
}
