# shellcheck shell=bash disable=SC2154  # scripts/toolchain.sh sets `emscripten`
# Builds into build/. Every step does nothing when its inputs have not changed.

JOBS=$(getconf _NPROCESSORS_ONLN)
FRAMEWORKS_PYTHON=$TOOLCHAIN/frameworks/bin/python

# Sends every compiler through ccache, whose cache is outside the checkout.
use_compiler_cache() {
  need ccache
  # By its path, since Emscripten runs with a PATH of its own.
  CMAKE_CXX_COMPILER_LAUNCHER=$(type -P ccache)
  export CMAKE_CXX_COMPILER_LAUNCHER
}

# Paths then count from the checkout, so that ccache finds what was compiled in another.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# Configures folder $1 with the CMake options that follow, through the prefix in `launcher` if set.
configure() {
  local folder=$1 generator=() output
  shift
  # CMake refuses a cache that was made before the checkout was moved or copied.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$folder/CMakeCache.txt"; then
    rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
  fi
  if [[ ! -f $folder/CMakeCache.txt ]] && has ninja; then
    generator=(-G Ninja)
  fi
  output=$(${launcher[@]+"${launcher[@]}"} cmake -S . -B "$folder" ${generator[@]+"${generator[@]}"} \
    -DZEROPOINT_REQUIRE_DEPENDENCIES=ON -DZEROPOINT_WARNINGS_AS_ERRORS="${CI:+ON}" \
    -DCMAKE_PREFIX_PATH="$TOOLCHAIN/libraries;$TOOLCHAIN/simde" "$@" 2>&1) ||
    die "CMake could not configure $folder:"$'\n'"$output"
}

compile() { cmake --build "$1" --parallel "$JOBS" --target "${@:2}"; }

build_native() {
  configure build
  compile build "$@"
}

# Leaves the package in build-python/python. That folder is as deep in the checkout as build/, so
# that the compiler cache has the library.
build_python() {
  configure build-python -DZEROPOINT_BUILD_PYTHON=ON -DPython_EXECUTABLE="$FRAMEWORKS_PYTHON"
  compile build-python zeropoint_python
}

# Runs Python with the frameworks, and with that package.
python_with_package() { PYTHONPATH=$PWD/build-python/python "$FRAMEWORKS_PYTHON" "$@"; }

# Sets `wasm_folder`. Each Emscripten gets its own, because CMake cannot change compilers.
build_wasm() {
  local launcher=("${emscripten[@]}" emcmake)
  wasm_folder=build/wasm-$("${emscripten[@]}" emcc -dumpversion)
  configure "$wasm_folder"
  "${emscripten[@]}" cmake --build "$wasm_folder" --parallel "$JOBS" --target "$@"
}

# Runs the test program $1 of the wasm build. Node 20 has relaxed SIMD behind a flag.
run_as_wasm() {
  local flags=()
  if [[ $(node --version) == v20.* ]]; then
    flags=(--experimental-wasm-relaxed-simd)
  fi
  node ${flags[@]+"${flags[@]}"} "$wasm_folder/bin/$1.js" "${@:2}"
}

# Whether $1 is missing, or older than anything in the paths that follow.
is_stale() { [[ ! -e $1 || -n $(find "${@:2}" -newer "$1" -print -quit) ]]; }

build_package() {
  build_wasm zeropoint_wasm
  mkdir -p build/js
  cmake -E copy_if_different "$wasm_folder/js/fields.ts" wasm/src
  cmake -E copy_if_different "$wasm_folder"/js/zeropoint*.{js,wasm} build/js
  if is_stale build/js/index.js wasm/src wasm/tsconfig.json package-lock.json; then
    node_modules/.bin/tsc --project wasm --noEmitOnError
  fi
}

build_site() {
  if is_stale build/site/index.html web build/js package-lock.json; then
    node_modules/.bin/vite build web --logLevel warn
  fi
}

need_build_tools() {
  # Node comes first: without it, there is no point in installing the rest.
  need node
  need_npm_packages . &
  need compiler cmake libraries emscripten
  wait $!
}

# The JavaScript package and the site, which need nothing native.
build_for_browsers() {
  stage "Building the WebAssembly modules (3 minutes the first time, on two cores)" build_package
  stage "Building the site (5 seconds)" build_site
}

build_all() {
  build_for_browsers
  stage "Building the library, the command line and the benchmarks (2 minutes the first time)" \
    build_native zeropoint_cli zeropoint_bench
}

# The page needs nothing native, so the command line is built while the page is served.
build_and_serve() {
  build_for_browsers
  node build/js/serve.js &
  local server=$!
  # shellcheck disable=SC2064  # the number is wanted now
  trap "kill $server 2>/dev/null" EXIT
  sleep 1
  if kill -0 $server 2>/dev/null; then
    say "Meanwhile, building the command line (2 minutes the first time)"
    if (build_native zeropoint_cli zeropoint_bench) >build/native.log 2>&1; then
      say "The command line is build/bin/zeropoint"
    else
      say "The command line did not build: see build/native.log"
    fi
  fi
  wait $server
}
