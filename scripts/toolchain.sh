# shellcheck shell=bash
# Finds or installs each tool: from PATH, else from conda-forge into .toolchain/, else from Debian.

# Several checkouts may share one.
TOOLCHAIN=${ZEROPOINT_TOOLCHAIN:-.toolchain}
TOOLCHAIN=$(mkdir -p "$TOOLCHAIN" && cd "$TOOLCHAIN" && pwd -P)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf './run: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# Whether the first version number in the text is at least $2.
version_at_least() {
  [[ $1 =~ [0-9]+\.[0-9]+(\.[0-9]+)? ]] &&
    [[ $(printf '%s\n' "$2" "${BASH_REMATCH[0]}" | sort -V | head -n 1) == "$2" ]]
}

compiles() { "${CXX:-c++}" -std=c++20 -fsyntax-only -x c++ - <<<"$1" 2>/dev/null; }

has_headers() {
  local header
  for header; do
    compiles "#if !__has_include(<$header>)"$'\n#error\n#endif' || return 1
  done
}

# Makes .toolchain/$1 hold exactly the packages that follow. Fails where there is no conda.
conda_prefix() {
  local prefix=$TOOLCHAIN/$1 conda
  shift
  if [[ -f $prefix/.pins && $(<"$prefix/.pins") == "$prefix $*" ]]; then
    return
  fi
  conda=$(type -P micromamba || type -P mamba || type -P conda) || return 1
  say "Installing from conda-forge into ${prefix#"$PWD"/}: $*"
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
    return 1
  # A prefix cannot be moved, so its own path is part of what must match.
  echo "$prefix $*" >"$prefix/.pins"
}

conda_programs() { conda_prefix "$@" && PATH=$TOOLCHAIN/$1/bin:$PATH; }

debian_packages() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || return 1
  if [[ $(id -u) != 0 ]]; then
    has sudo || return 1
    as_root=(sudo "${as_root[@]}")
  fi
  say "Installing Debian packages: $*"
  if [[ -z ${apt_is_fresh:-} ]]; then
    # One unreachable source fails the update, though the others may well have what is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    apt_is_fresh=1
  fi
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >&2
}

# Each get_NAME succeeds if the tool is there or could be installed, and sets `wanted` for the
# message that follows if not.

get_node() {
  wanted="Node.js 20.19 or later, with npm"
  local version
  version=$(node --version 2>/dev/null || true)
  # Vite leaves out 21, and 22 before 22.12.
  if has npm && version_at_least "$version" 20.19; then
    if [[ $version == v20.* ]] || version_at_least "$version" 22.12; then
      return
    fi
  fi
  conda_programs node nodejs=26.10.0
}

get_compiler() {
  wanted="GCC 11 or Clang 14, or later (Debian: g++)"
  local probe='#include <span>
    static_assert(__GNUC__ >= 11 || __clang_major__ >= 14);'
  probe=$'#ifndef __clang__\n#define __clang_major__ 0\n#endif\n'$probe
  compiles "$probe" && return
  if conda_programs compiler gxx=14.3.0; then
    export CXX=$TOOLCHAIN/compiler/bin/g++
  else
    debian_packages g++ && compiles "$probe"
  fi
}

has_cmake() { version_at_least "$(cmake --version 2>/dev/null)" 3.21 && { has ninja || has make; }; }

get_cmake() {
  wanted="CMake 3.21 or later, and Ninja or Make (Debian: cmake ninja-build)"
  has_cmake || conda_programs cmake cmake=4.4.4 ninja=1.13.2 ||
    { debian_packages cmake ninja-build && has_cmake; }
}

get_libraries() {
  local debian=(doctest-dev libbenchmark-dev libcli11-dev nlohmann-json3-dev libfast-float-dev
    libflatbuffers-dev libutfcpp-dev zlib1g-dev)
  wanted="doctest, Google Benchmark, CLI11, nlohmann-json, fast_float, FlatBuffers, UTF8-CPP and zlib"
  wanted+=" (Debian: ${debian[*]})"
  if [[ ! -d $TOOLCHAIN/libraries ]] && has_headers doctest/doctest.h benchmark/benchmark.h \
    CLI/CLI.hpp nlohmann/json.hpp fast_float/fast_float.h flatbuffers/flatbuffers.h utf8/checked.h \
    zlib.h; then
    return
  fi
  # shellcheck disable=SC2046  # a pin has no spaces
  conda_prefix libraries doctest=2.4.12 benchmark=1.9.5 $(<cmake/libraries.txt) ||
    debian_packages "${debian[@]}"
}

has_emscripten() { version_at_least "$(emcc --version 2>/dev/null)" 3.1.6; }

# Sets `emscripten`, the prefix of a command that needs it. conda's copy stays off PATH otherwise,
# since it brings its own linker, Python and Node.
# shellcheck disable=SC2034  # the other scripts use it
get_emscripten() {
  wanted="Emscripten 3.1.6 or later (Debian: emscripten)"
  # Debian's copy finds its JavaScript modules there only if told, when Node is not Debian's own.
  emscripten=(env "NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs")
  if [[ -n ${ZEROPOINT_EMCC:-} ]]; then
    PATH=$(dirname "$ZEROPOINT_EMCC"):$PATH
    has_emscripten
    return
  fi
  # Once conda's is there it stays the choice, though the tests install Debian's beside it.
  [[ ! -d $TOOLCHAIN/emscripten ]] && has_emscripten && return
  # conda-forge pairs this Emscripten with a Binaryen too old to link it, hence a second prefix.
  if conda_prefix emscripten emscripten=4.0.9 && conda_prefix binaryen binaryen=121; then
    emscripten=(env "PATH=$TOOLCHAIN/emscripten/bin:$PATH" "EM_BINARYEN_ROOT=$TOOLCHAIN/binaryen")
  else
    debian_packages emscripten && has_emscripten
  fi
}

get_chromium() {
  wanted="Chromium or Chrome, on PATH or named by \$CHROMIUM (Debian: chromium)"
  local name on_macos="/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
  for name in ${CHROMIUM:+"$CHROMIUM"} chromium chromium-browser google-chrome "$on_macos"; do
    has "$name" && export CHROMIUM=$name && return
  done
  debian_packages chromium && export CHROMIUM=chromium
}

get_firefox() {
  wanted="Firefox, on PATH or named by \$FIREFOX (Debian: firefox-esr)"
  local name on_macos=/Applications/Firefox.app/Contents/MacOS/firefox
  for name in ${FIREFOX:+"$FIREFOX"} firefox firefox-esr "$on_macos"; do
    has "$name" && export FIREFOX=$name && return
  done
  debian_packages firefox-esr && export FIREFOX=firefox-esr
}

get_emulators() {
  wanted="QEMU's user mode and an AArch64 cross compiler (Debian: qemu-user g++-aarch64-linux-gnu)"
  { has qemu-aarch64 && has aarch64-linux-gnu-g++; } || debian_packages qemu-user g++-aarch64-linux-gnu
}

# Sets `clang`.
# shellcheck disable=SC2034  # scripts/fuzz.sh uses it
get_clang() {
  wanted="Clang 14 or later, with libFuzzer (Debian: clang libclang-rt-dev)"
  if conda_prefix clang clangxx=22.1.0 compiler-rt=22.1.0; then
    clang=$TOOLCHAIN/clang/bin/clang++
  else
    debian_packages clang libclang-rt-dev && clang="clang++"
  fi
}

get_ccache() {
  wanted="ccache 4.7 or later (Debian: ccache)"
  version_at_least "$(ccache --version 2>/dev/null)" 4.7 || conda_programs ccache ccache=4.14 ||
    debian_packages ccache
}

# The oldest Emscripten that is supported. Without conda, it is the only one anyway.
get_old_emscripten() {
  wanted="Debian's Emscripten"
  [[ ! -d $TOOLCHAIN/emscripten ]] || has_emscripten || debian_packages emscripten || true
}

get_iverilog() {
  wanted="Icarus Verilog (Debian: iverilog)"
  has iverilog || conda_programs iverilog iverilog=12.0 || debian_packages iverilog
}

get_gnu_time() {
  wanted="GNU time (Debian: time)"
  type -P time >/dev/null || debian_packages time
}

get_simde() {
  wanted="SIMDe 0.8 or later"
  conda_prefix simde simde=0.8.2 || has_headers simde/x86/avx512/dpbusd.h
}

# Another version would format differently, so these never come from PATH or from Debian.
get_linters() {
  wanted="micromamba, mamba or conda, for the pinned linters"
  conda_prefix linters clang-format=22.1.0 clang-tools=22.1.0 clang-22=22.1.0 shellcheck=0.11.0 \
    ruff=0.16.9 actionlint=1.7.12
}

# conda-forge's PyTorch has all four engines, and none of CUDA's gigabytes.
get_frameworks() {
  wanted="micromamba, mamba or conda, for the pinned PyTorch and oneDNN"
  local prefix=$TOOLCHAIN/frameworks pins=tests/frameworks/requirements.txt
  conda_prefix frameworks python=3.12 pytorch-cpu=2.10.0 'torchvision=0.25.0=cpu*' numpy=2.5.4 pip ||
    return 1
  if ! cmp -s "$pins" "$prefix/.requirements"; then
    say "Installing from PyPI into ${prefix#"$PWD"/}: $pins"
    "$prefix/bin/python" -m pip install --quiet --root-user-action ignore -r "$pins" &&
      cp "$pins" "$prefix/.requirements"
  fi
}

# The oldest that the package supports, which has no stable ABI for nanobind.
get_old_python() {
  wanted="micromamba, mamba or conda, for Python 3.11"
  conda_prefix python-3.11 python=3.11
}

get_newer_pytorch() {
  wanted="micromamba, mamba or conda, for the pinned PyTorch and oneDNN"
  conda_prefix pytorch-2.14 pytorch-cpu=2.14.1 numpy
}

# Installs what the arguments name for the frameworks' Python into $TOOLCHAIN/$1, with nothing else.
pip_folder() {
  local folder=$TOOLCHAIN/$1 pins=$2
  shift 2
  if [[ ! -f $folder/.pins || $(<"$folder/.pins") != "$pins" ]]; then
    say "Installing from PyPI into ${folder#"$PWD"/}: $*"
    rm -rf "$folder"
    BUILD_CUDA_EXT=0 "$FRAMEWORKS_PYTHON" -m pip install --quiet --root-user-action ignore --no-deps \
      --no-build-isolation --target "$folder" "$@" && echo "$pins" >"$folder/.pins"
  fi
}

# The libraries that own the low-bit formats. They go after `frameworks`.
get_low_bit() {
  wanted="micromamba, mamba or conda, for llama.cpp and the low-bit libraries"
  local pins=tests/frameworks/requirements-low-bit.txt
  conda_prefix llama.cpp 'llama.cpp=9222=cpu*' && pip_folder low-bit "$(<"$pins")" -r "$pins" &&
    pip_folder torchao-0.18 0.18.0 torchao==0.18.0
}

get_onednn() {
  wanted="micromamba, mamba or conda, for the pinned PyTorch and oneDNN"
  conda_prefix onednn 'onednn=3.13.4=omp*'
}

# Gets every tool named, or stops with the full list of what to install.
need() {
  local tool wanted missing=""
  for tool; do
    "get_$tool" || missing+=$'\n  - '$wanted
  done
  if [[ -n $missing ]]; then
    die "these are missing, and could not be installed:$missing
Install them. With micromamba, mamba or conda on PATH, all but the browser and QEMU are fetched for you."
  fi
}

# Installs tools while the caller compiles. `need` must still be called for them, after `wait`.
install_meanwhile() { need "$@" </dev/null & }

# Installs the packages of the lock file in folder $1.
need_npm_packages() {
  if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock"; then
    say "Installing the npm packages of ${1#./}/package-lock.json"
    (cd "$1" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
    cp "$1/package-lock.json" "$1/node_modules/.installed-lock"
  fi
}
