# shellcheck shell=bash disable=SC2154  # scripts/toolchain.sh sets `clang`
# libFuzzer on every parser, under ASan and UBSan.

# Each is PARSER:PROGRAM. A parser has its own folder of inputs, which tests/fuzz/seeds.js starts.
FUZZED=(tensor:tensor arrays:model legacy:model onnx:model tflite:model gguf:model packings:model
  pickle:archive torchscript:archive pt2:archive)

# Builds the targets named in build/sanitized.
build_sanitized() {
  configure build/sanitized -DCMAKE_CXX_COMPILER="$clang" -DZEROPOINT_BUILD_BENCHMARKS=OFF \
    -DZEROPOINT_BUILD_FUZZERS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" \
    -DZEROPOINT_SANITIZE=address,undefined,float-cast-overflow
  compile build/sanitized "$@"
}

# Fuzzes each parser on the inputs under folder $1, with the libFuzzer options that follow.
fuzz_parsers() {
  local inputs=$1 pair parser
  shift
  node tests/fuzz/seeds.js "$inputs"
  for pair in "${FUZZED[@]}"; do
    parser=${pair%:*}
    if ! "build/sanitized/bin/fuzz_${pair#*:}" "$inputs/$parser" -rss_limit_mb=2048 -timeout=20 \
      -artifact_prefix="build/fuzz/$parser-" "$@" 2>"build/fuzz/$parser.log"; then
      tail -n 60 "build/fuzz/$parser.log" >&2
      die "fuzzing found a fault in: $parser"
    fi
    say "$parser: $(tail -n 1 "build/fuzz/$parser.log")"
  done
}

fuzz_briefly() {
  build_sanitized zeropoint_fuzzers
  rm -rf build/fuzz/seeds
  fuzz_parsers build/fuzz/seeds -seed=1 -runs=2000
}

fuzz_at_length() {
  need node clang cmake libraries
  need_npm_packages .
  build_sanitized zeropoint_fuzzers
  fuzz_parsers build/fuzz/corpus -max_total_time="${FUZZ_SECONDS:-600}"
}
