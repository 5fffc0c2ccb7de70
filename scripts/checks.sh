# shellcheck shell=bash disable=SC2154  # scripts/build.sh sets `wasm_folder`
# The tests and the linters.

run_tests() {
  build_all
  say "Testing natively, on each of this CPU's kernels"
  build_native zeropoint_tests
  build/bin/zeropoint_tests
  say "Testing as WebAssembly"
  build_wasm zeropoint_tests
  run_as_wasm zeropoint_tests --no-colors
  need chromium firefox
  say "Testing the JavaScript API, the command line, the manual and the page"
  node --test tests/{js,cli,manual,compatibility,browser}/*.test.js
}

# Builds the target $2 in build/$1, with the CMake options that follow.
build_suite() {
  configure "build/$1" -DZEROPOINT_BUILD_BENCHMARKS=OFF "${@:3}"
  compile "build/$1" "$2"
}

# It shares the fuzzers' build, which is also the one that shows Clang's warnings.
test_under_sanitizers() {
  say "Testing with Clang, under AddressSanitizer and UndefinedBehaviorSanitizer"
  build_sanitized zeropoint_tests
  build/sanitized/bin/zeropoint_tests
  say "Testing the threads under ThreadSanitizer"
  build_suite threads zeropoint_core_tests -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" \
    -DZEROPOINT_SANITIZE=thread
  # Its runtime cannot start where addresses are randomised as widely as newer kernels do.
  setarch "$(uname -m)" --addr-no-randomize build/threads/bin/zeropoint_core_tests --source-file='*threads_test*'
}

test_as_neon() {
  local cpu
  build_suite aarch64 zeropoint_tests -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_EXE_LINKER_FLAGS=-static
  # The second has no dot product, so it also shows that dispatch keeps that kernel away.
  for cpu in cortex-a76 cortex-a53; do
    say "Testing as NEON on an emulated $cpu"
    qemu-aarch64 -cpu "$cpu" build/aarch64/bin/zeropoint_tests
  done
}

test_other_x86() {
  say "Testing the native binary on an emulated x86-64 without AVX"
  qemu-x86_64 -cpu qemu64 build/bin/zeropoint_tests
  say "Testing every x86 kernel, with the instructions beyond AVX2 emulated"
  need simde
  build_suite emulated zeropoint_core_tests -DZEROPOINT_EMULATE_X86=ON
  build/emulated/bin/zeropoint_core_tests
}

test_packages() {
  say "Testing the CMake and npm packages from outside the checkout"
  ZEROPOINT_LIBRARIES=$TOOLCHAIN/libraries node --test tests/packages/{cmake,npm}.test.js
}

# Installing from git builds the wasm anew, which is the occasion to try the oldest Emscripten.
test_git_install() {
  local emcc=""
  if [[ -d $TOOLCHAIN/emscripten ]] && { has_emscripten || debian_packages emscripten; }; then
    emcc=$(type -P emcc)
  fi
  say "Testing npm install from a git URL, built with ${emcc:-the same Emscripten}"
  ZEROPOINT_EMCC=$emcc ZEROPOINT_TOOLCHAIN=$TOOLCHAIN node --test tests/packages/git.test.js
}

run_slow_tests() {
  need emulators
  test_packages
  test_git_install
  test_under_sanitizers
  fuzz_briefly
  test_as_neon
  if [[ $(uname -m) == x86_64 ]]; then
    test_other_x86
  fi
}

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

# Runs clang-tidy on the files that come on standard input. The arguments say how they are compiled.
tidy() {
  local extra=(
    -Wno-unknown-warning-option
    # The std::stable_sort of libstdc++ 12 calls something deprecated.
    -Wno-deprecated-declarations
    # With its usual budget of paths, the analyzer takes most of the time.
    -Xclang -analyzer-config -Xclang max-nodes=20000
  )
  xargs -P "$JOBS" -I{} "$TOOLCHAIN/linters/bin/clang-tidy" --quiet "${extra[@]/#/--extra-arg=}" {} "$@"
}

# Each file is checked for the architecture that it is built for.
run_clang_tidy() {
  local flags=(-std=c++20 -Icore/include -Icore/src) sysroot status=0
  sysroot=$("${emscripten[@]}" em-config CACHE)/sysroot
  configure_peers
  # Only configured. Checking each file alone also shows that it includes what it needs.
  configure build/files -DZEROPOINT_UNITY_BUILD=OFF
  sources '*/neon/*.cpp' |
    tidy -- "${flags[@]}" --target=aarch64-linux-gnu -march=armv8.2-a+dotprod || status=1
  sources 'wasm/*.cpp' 'bench/wasm/*.cpp' '*/simd128/*.cpp' |
    tidy -- "${flags[@]}" --target=wasm32-unknown-emscripten --sysroot="$sysroot" -msimd128 \
      -mrelaxed-simd -Iwasm/bindings -isystem "$sysroot/include/compat" || status=1
  sources 'bench/peers/*.cpp' | tidy -p build/peers || status=1
  sources 'tests/fuzz/*.cpp' 'native/examples/*.cpp' | tidy -- "${flags[@]}" -Itests || status=1
  # The C example includes a header that an export writes.
  build/bin/zeropoint export web/public/samples/convnet.pt --layer conv1 --rename layer \
    -o build/layer.h >/dev/null 2>&1
  sources '*.c' | tidy -- -isystem build || status=1
  sources '*.cpp' ':!wasm' ':!bench/wasm' ':!bench/peers' ':!tests/fuzz' ':!native/examples' ':!*/simd128/*' ':!*/neon/*' |
    tidy -p build/files || status=1
  return $status
}

run_linters() {
  build_all
  need linters emulators frameworks onednn
  local linters=$TOOLCHAIN/linters/bin
  say "Checking formatting"
  sources '*.cpp' '*.hpp' '*.c' | xargs "$linters/clang-format" --dry-run --Werror
  sources '*.ts' '*.tsx' '*.js' '*.css' '*.html' | xargs node_modules/.bin/prettier --check --log-level warn
  "$linters/ruff" format --check --quiet
  say "Linting and type-checking TypeScript, Python and the scripts"
  node_modules/.bin/eslint --max-warnings 0 .
  node_modules/.bin/tsc --project wasm --noEmit
  node_modules/.bin/tsc --project web
  "$linters/ruff" check --quiet
  "$TOOLCHAIN/frameworks/bin/python" -m mypy
  "$linters/shellcheck" --external-sources run .ci/run scripts/*.sh
  "$linters/actionlint" -shellcheck "$linters/shellcheck"
  say "Linting C++"
  run_clang_tidy
}
