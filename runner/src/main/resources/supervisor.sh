#!/bin/sh
# Runs one server on its own GPUs, with its own compile cache, until stdin closes. A line on stdin
# says that the server is ready. The class `Supervisor` gives the reasons, and builds this command:
#
#   sh -c SCRIPT NAME FIRST_GPU GPUS ARCHIVES CACHE_VARIABLES ENABLE_PLUGIN SERVER...
#
# It may run inside the server's image, so it uses only POSIX sh and common tools.
# Lines that hold only a comment are removed first.

echo "plumb: starting $0"
first=$1 count=$2 archives=$3 variables=$4 enable_plugin=$5
shift 5

choose_gpus() {
  [ "$count" -gt 0 ] || return 0
  all=${CUDA_VISIBLE_DEVICES:-$(seq -s, 0 $((first + count - 1)))}
  own=$(echo "$all," | cut -d, -f$((first + 1))-$((first + count)))
  export CUDA_VISIBLE_DEVICES="$own" APPTAINERENV_CUDA_VISIBLE_DEVICES="$own"
}

# A compile cache contains its own absolute path. So the server takes the first free one of some
# fixed folders, and each of those folders has its own archive.
take_folder() {
  slot=0
  until scratch=/tmp/plumb.${archives##*/}.$slot; mkdir -m 700 "$scratch" 2>/dev/null; do
    [ $((slot += 1)) -lt 1000 ] || { echo "plumb: no folder can be made in /tmp"; exit 1; }
  done
  export PLUMB_SCRATCH="$scratch"
  cache=$scratch/cache archive=$archives.$slot.tar
}

restore_cache() {
  mkdir "$cache"
  # shellcheck disable=SC3067  # dash, bash and BusyBox all have -O.
  if [ -O "$archive" ]; then
    if tar -xof "$archive" -C "$cache"; then
      echo "plumb: restored the compile cache"
    else
      rm -rf "$archive" "$cache"
      mkdir "$cache"
    fi
  fi
  for name in $variables; do
    export "$name=$cache/$name" "APPTAINERENV_$name=$cache/$name"
    mkdir -p "$cache/$name"
  done
}

# Some vLLM releases list their variables, the key among them, in cache_key_factors.json.
save_cache() {
  [ ! -e "$archive" ] && [ -n "$(find "$cache" -type f)" ] || return 0
  part=$(mktemp "$archive.XXXXXX") || return 0
  { tar -cf "$part" --exclude=cache_key_factors.json -C "$cache" . && mv "$part" "$archive"; } || rm "$part"
}

# The class `KeyPlugin` says what this plugin of vLLM is for.
write_key_plugin() {
  plugin=$scratch/plugin
  export PLUMB_PLUGIN_PATH="$plugin" APPTAINERENV_PLUMB_PLUGIN_PATH="$plugin"
  mkdir -p "$plugin/plumb_key-1.dist-info"
  printf 'Name: plumb_key\nVersion: 1\n' >"$plugin/plumb_key-1.dist-info/METADATA"
  printf '[vllm.general_plugins]\nplumb_key = plumb_key:install\n' >"$plugin/plumb_key-1.dist-info/entry_points.txt"
  echo 'import hmac, os, sys
def install():
    from fastapi import FastAPI, Response
    serve, port = FastAPI.__call__, int(os.environ["PLUMB_GUARDED_PORT"])
    wanted = b"Bearer " + os.environb[b"VLLM_API_KEY"]
    async def guarded(app, scope, receive, send):
        is_open = (scope.get("server") or (None, None))[1] != port or scope["path"] == "/health"
        if is_open or hmac.compare_digest(dict(scope["headers"]).get(b"authorization", b""), wanted):
            return await serve(app, scope, receive, send)
        await Response(status_code=401)(scope, receive, send)
    FastAPI.__call__ = guarded
    envs = sys.modules.get("vllm.envs")
    if factors := getattr(envs, "compile_factors", None):
        envs.compile_factors = lambda: {name: value for name, value in factors().items() if name != "VLLM_API_KEY"}' >"$plugin/plumb_key.py"
}

# Runs in the background, and is killed by its process id once the server has ended. So that no
# other process can have that id by then, it ignores TERM, and waits after its work is done.
watch_stdin() {
  trap '' TERM
  while read -r _ <&3; do
    : >"$scratch/ready"
    save_cache
  done
  : >"$scratch/stop"
  kill "$server"
  sleep 10
  kill -9 "$server"
  exec sleep 60
}

# Ends what the server has left in the process group that this shell leads, if it leads one.
end_group() {
  # For process 1, `kill -1` would mean every process, and not a group.
  [ $$ -eq 1 ] || kill -TERM -$$
  # shellcheck disable=SC2013  # Each line is one process id.
  for stray in $(grep -lsE "^[0-9]+ \(.*\) . [0-9]+ $$ " /proc/[0-9]*/stat | cut -d/ -f3); do
    [ "$stray" = $$ ] || kill -9 "$stray"
  done
}

choose_gpus
take_folder
restore_cache
write_key_plugin
eval "$enable_plugin"

trap : TERM
exec 3<&0
"$@" 3<&- </dev/null &
server=$!
watch_stdin >/dev/null 2>&1 &
watcher=$!
# A signal interrupts `wait` while the server still runs.
while wait "$server"; status=$?; kill -0 "$server" 2>/dev/null; do :; done
{ kill -9 "$watcher"; wait "$watcher"; end_group; } 2>/dev/null

if [ -e "$scratch/stop" ]; then
  status=0
elif [ ! -e "$scratch/ready" ] && [ "$status" -le 128 ]; then
  # The server failed to start, perhaps because of the restored cache.
  rm -f "$archive"
fi
rm -rf "$scratch"
exit "$status"
