# shellcheck shell=bash
# Names each stage of a command as it starts, and says at the end how long each took.

mkdir -p build
# A file, since stages run in the background too.
STAGE_TIMES=build/stage-times-$$

# Runs the command that follows the title $1.
stage() {
  local title=$1 start=$SECONDS
  shift
  say "$title"
  "$@"
  printf '%5d s  %s\n' $((SECONDS - start)) "${title%% (*}" >>"$STAGE_TIMES"
}

print_stage_times() {
  say "Done in $SECONDS s"
  cat "$STAGE_TIMES" >&2
  rm "$STAGE_TIMES"
}

# Starts a function in the background at the lowest priority, with its output in the file $1.
in_idle_time() {
  idle_log=$1
  # As a job of its own, it can be stopped with all that it started.
  set -m
  (
    renice -n 19 -p "$(exec sh -c 'echo $PPID')" >/dev/null
    "${@:2}"
  ) </dev/null >"$idle_log" 2>&1 &
  set +m
  idle_job=$!
  trap 'kill -- -$idle_job 2>/dev/null' EXIT
}

# Waits for that function, shows its output, and fails if it did.
finish_idle_work() {
  local status=0
  wait "$idle_job" || status=$?
  trap - EXIT
  cat "$idle_log"
  return $status
}
