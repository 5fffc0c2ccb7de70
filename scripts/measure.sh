# shellcheck shell=bash
# The benchmarks, and the live comparison with the frameworks.

configure_peers() {
  configure build/peers -DZEROPOINT_BUILD_TOOLS=OFF -DZEROPOINT_ONEDNN="$TOOLCHAIN/onednn" \
    -DZEROPOINT_TORCH="$TOOLCHAIN/frameworks"
}

run_benchmarks() {
  build_all
  say "Google Benchmark"
  build/bin/zeropoint_bench
  say "WebAssembly against a plain loop"
  build_wasm zeropoint_plain_loop
  # shellcheck disable=SC2154  # build_wasm sets it
  node bench/wasm/plain_loop.js "$wasm_folder/bin/zeropoint_plain_loop.wasm"
  need chromium
  say "The page against its budgets"
  node bench/page/budgets.js || say "Not every budget is met on this machine"
  if [[ ${1:-} != --peers ]]; then
    return
  fi
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    say "Leaving out the peers, which are compared only on Linux on x86-64"
    return
  fi
  need gnu_time frameworks onednn low_bit
  build_python
  say "Time and memory at ten times the size"
  node bench/scaling.js
  say "Opening large model files"
  python_with_package -m bench.models
  say "Low-bit formats, beside their own libraries"
  python_with_package -m bench.low_bit
  need chromium
  python_with_package -m bench.low_bit build/large.gguf
  node bench/page/largeGguf.js build/large.gguf
  rm build/large.gguf
  need_npm_packages bench/wasm
  configure_peers
  compile build/peers zeropoint_peers
  build_native zeropoint_networks
  say "Side by side with the peers"
  python_with_package -m bench.peers.compare
}

compare_with_frameworks() {
  build_all
  need frameworks newer_pytorch low_bit
  build_python
  build_native zeropoint_compare
  build_wasm zeropoint_compare
  local seed=${SEED:-$RANDOM}
  say "Recording fresh cases from the frameworks into build/live (1.5 GB), with SEED=$seed"
  python_with_package -m tests.frameworks.record --live --seed "$seed" --output build/live
  say "Comparing natively, on each of this CPU's kernels"
  build/bin/zeropoint_compare build/live/*.json | tee build/live/native.md
  say "Comparing as WebAssembly; the table goes to build/live/wasm.md"
  run_as_wasm zeropoint_compare build/live/*.json >build/live/wasm.md ||
    die "WebAssembly differs from a framework: see build/live/wasm.md"
  rm build/live/*.json
  say "Comparing model files: GoogLeNet, all-MiniLM-L6-v2, SmolLM2 (downloads of 360 MB) and others"
  python_with_package -m tests.frameworks.models.live | tee build/live/models.md
  need chromium
  say "Running the page's PyTorch snippets"
  python_with_package -m tests.frameworks.page_snippets
  say "No mismatches"
}
