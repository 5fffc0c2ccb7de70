# shellcheck shell=bash disable=SC2154  # scripts/build.sh sets `wasm_folder`
# The tests.

test_natively() {
  build_native zeropoint_tests
  build/bin/zeropoint_tests
}

test_as_wasm() {
  build_wasm zeropoint_tests
  run_as_wasm zeropoint_tests --no-colors
}

test_python() {
  build_python
  python_with_package -m pytest --quiet
}

test_without_browsers() {
  build_all
  wait
  need iverilog
  stage "Testing natively, on each of this CPU's kernels" test_natively
  stage "Testing as WebAssembly" test_as_wasm
  stage "Testing the JavaScript API, the command line, the manual and compatibility" \
    node --test --test-concurrency="$JOBS" tests/{js,cli,manual,compatibility}/*.test.js
}

test_in_browsers() { stage "Testing the page" node --test tests/browser/*.test.js; }

run_tests() {
  # The Python package then finds the library compiled.
  use_compiler_cache
  install_meanwhile chromium firefox frameworks iverilog
  test_without_browsers
  need chromium firefox
  if get_frameworks; then
    stage "Testing the Python package" test_python
  else
    say "Leaving out the Python package's tests, which need $wanted"
  fi
  test_in_browsers
}

# Builds the target $2 in the folder $1, with the CMake options that follow.
build_suite() {
  configure "$1" -DZEROPOINT_BUILD_BENCHMARKS=OFF "${@:3}"
  compile "$1" "$2"
}

# It shares the fuzzers' build, which is also the one that shows Clang's warnings.
test_under_sanitizers() {
  build_sanitized zeropoint_tests
  build/sanitized/bin/zeropoint_tests
}

test_threads() {
  build_suite build/threads zeropoint_core_tests -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" -DZEROPOINT_SANITIZE=thread
  # Its runtime cannot start where addresses are randomised as widely as newer kernels do.
  setarch "$(uname -m)" --addr-no-randomize build/threads/bin/zeropoint_core_tests --source-file='*threads_test*'
}

# The tests that call a kernel directly, or ask which there are.
KERNEL_TESTS=--source-file='*/kernels/*,*/gemm/*,*/ops/*,*/base/*'

test_as_neon() {
  build_suite build/aarch64 zeropoint_tests -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_EXE_LINKER_FLAGS=-static
  # The readers run too, since `char` is unsigned there.
  qemu-aarch64 -cpu cortex-a76 build/aarch64/bin/zeropoint_tests
  # This CPU differs only in having no dot product, which dispatch must then keep away.
  qemu-aarch64 -cpu cortex-a53 build/aarch64/bin/zeropoint_tests "$KERNEL_TESTS"
}

test_emulated_x86() {
  # As deep in the checkout as build/, so that the compiler cache has all but the kernels.
  build_suite build-emulated zeropoint_core_tests -DZEROPOINT_EMULATE_X86=ON
  build-emulated/bin/zeropoint_core_tests
}

test_packages() {
  CCACHE_BASEDIR=$(node -p 'os.tmpdir()') ZEROPOINT_LIBRARIES=$TOOLCHAIN/libraries \
    node --test tests/packages/{cmake,npm}.test.js
}

# Installing from git builds the wasm anew, which is the occasion to try the oldest Emscripten.
test_git_install() {
  local emcc=""
  if [[ -d $TOOLCHAIN/emscripten ]] && has_emscripten; then
    emcc=$(type -P emcc)
  fi
  say "It is built with ${emcc:-the same Emscripten}"
  ZEROPOINT_EMCC=$emcc ZEROPOINT_TOOLCHAIN=$TOOLCHAIN node --test tests/packages/git.test.js
}

test_pip_installs() {
  CCACHE_BASEDIR=$(node -p 'os.tmpdir()') ZEROPOINT_TOOLCHAIN=$TOOLCHAIN \
    node --test tests/packages/pip.test.js
}

test_other_builds() {
  stage "Testing with Clang, under AddressSanitizer and UndefinedBehaviorSanitizer" test_under_sanitizers
  stage "Testing the threads under ThreadSanitizer" test_threads
  stage "Testing as NEON, on emulated CPUs" test_as_neon
  if [[ $(uname -m) == x86_64 ]]; then
    # Any function could have been linked from a file that was compiled for AVX, so all are run.
    stage "Testing on an emulated x86-64 without AVX" qemu-x86_64 -cpu qemu64 build/bin/zeropoint_tests
    stage "Testing every x86 kernel, with the instructions beyond AVX2 emulated" test_emulated_x86
  fi
  stage "Testing npm install from a git URL" test_git_install
  stage "Testing pip install, from a folder and from a git URL" test_pip_installs
}

run_all_tests() {
  local tools=(chromium firefox emulators clang simde old_emscripten frameworks old_python iverilog)
  use_compiler_cache
  install_meanwhile "${tools[@]}"
  test_without_browsers
  need "${tools[@]}"
  stage "Testing the Python package" test_python
  # The browsers leave much of the machine idle, and the other builds take only that.
  in_idle_time build/other-builds.log test_other_builds
  test_in_browsers
  stage "Testing the CMake and npm packages from outside the checkout" test_packages
  finish_idle_work
  # A fuzzer's limit on time would not hold at a low priority.
  stage "Fuzzing each parser briefly, from a fixed seed" fuzz_briefly
}
