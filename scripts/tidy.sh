#!/usr/bin/env bash
# Runs clang-tidy on one file, unless it has passed before as it is now: tidy.sh FILE FLAG...
#
# ccache does the remembering. It takes this script for a compiler, and calls it back only when the
# file, a header that it includes, a flag, the checks or clang-tidy has changed.
set -euo pipefail

if [[ -z ${TIDY_FILE:-} ]]; then
  export TIDY_FILE=$1 TIDY_STAMP=build/tidy/${1//\//-}
  mkdir -p build/tidy
  export CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK=content CCACHE_DEPEND=1
  export CCACHE_EXTRAFILES=.clang-tidy:$LINTERS/../.pins
  exec ccache "$0" "${@:2}" -MD -MF "$TIDY_STAMP.d" -o "$TIDY_STAMP.o" -c "$TIDY_FILE"
fi

flags=(
  # clang-tidy drops -MD, but not this spelling of it.
  "-Wp,-MD,$TIDY_STAMP.d"
  -Wno-unknown-warning-option
  # The std::stable_sort of libstdc++ 12 calls something deprecated.
  -Wno-deprecated-declarations
  # With its usual budget of paths, the analyzer takes most of the time.
  -Xclang -analyzer-config -Xclang max-nodes=20000
)
while (($# > 0)); do
  case $1 in
    -o | -MF) shift ;;
    -c | -MD | "$TIDY_FILE") ;;
    *) flags+=("$1") ;;
  esac
  shift
done
# ccache passes on what a compiler writes to standard error.
"$LINTERS/clang-tidy" --quiet "$TIDY_FILE" -- "${flags[@]}" >&2
echo passed >"$TIDY_STAMP.o"
