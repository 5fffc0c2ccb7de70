# shellcheck shell=bash disable=SC2154  # scripts/toolchain.sh sets `emscripten`
# The formatters' checks, the linters and the type checkers.

LINTERS=$TOOLCHAIN/linters/bin

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

# Each of these two turns the files on standard input into lines of "FILE FLAG...".

with_flags() { sed "s|\$| $*|"; }

# The flags are those of the build in folder $1, which must have every file.
# shellcheck disable=SC2016  # the expansion is JavaScript's
as_built_in() {
  node -e '
    const built = new Map(require(process.argv[1]).map(({ file, command }) => [file, command]));
    for (const file of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
      const command = built.get(path.resolve(file));
      if (!command) throw new Error(`${file} is in no target`);
      console.log(file, command.replace(/^\S+| -o .*/g, ""));
    }' "$PWD/$1/compile_commands.json"
}

# Each file is checked for the architecture that it is built for, and alone, which also shows that
# it includes what it needs.
list_files_to_tidy() {
  local flags=(-std=c++20 -Icore -Icore/include -Icore/src) sysroot
  local standalone=('tests/fuzz/*.cpp' 'tests/compatibility/*.cpp' 'native/examples/*.cpp')
  local for_wasm=('wasm/*.cpp' 'bench/wasm/*.cpp' '*/simd128/*.cpp')
  sysroot=$("${emscripten[@]}" em-config CACHE)/sysroot
  sources '*.cpp' "${standalone[@]/#/:!}" "${for_wasm[@]/#/:!}" ':!bench/peers' ':!*/neon/*' |
    as_built_in build/files
  sources 'bench/peers/*.cpp' | as_built_in build/peers
  sources "${standalone[@]}" | with_flags "${flags[@]}" -Itests
  sources '*/neon/*.cpp' |
    with_flags "${flags[@]}" --target=aarch64-linux-gnu -march=armv8.2-a+dotprod
  sources "${for_wasm[@]}" |
    with_flags "${flags[@]}" --target=wasm32-unknown-emscripten --sysroot="$sysroot" -msimd128 \
      -mrelaxed-simd -Iwasm/bindings -isystem "$sysroot/include/compat"
  sources '*.c' | with_flags -isystem build
}

run_clang_tidy() {
  configure_peers
  configure build/files -DZEROPOINT_UNITY_BUILD=OFF -DZEROPOINT_BUILD_PYTHON=ON \
    -DPython_EXECUTABLE="$FRAMEWORKS_PYTHON"
  # The C example includes a header that an export writes.
  build/bin/zeropoint export web/public/samples/convnet.pt --layer conv1 --rename layer \
    -o build/layer.h >/dev/null 2>&1
  list_files_to_tidy >build/files-to-tidy
  LINTERS=$LINTERS xargs -P "$JOBS" -L 1 scripts/tidy.sh <build/files-to-tidy
}

check_formatting() {
  sources '*.cpp' '*.hpp' '*.c' | xargs "$LINTERS/clang-format" --dry-run --Werror
  sources '*.ts' '*.tsx' '*.js' '*.css' '*.html' | xargs node_modules/.bin/prettier --check --log-level warn
  "$LINTERS/ruff" format --check --quiet
}

lint_python() {
  "$LINTERS/ruff" check --quiet
  # The package is checked as it is built, with the types that are written from the tables.
  "$FRAMEWORKS_PYTHON" -m mypy --cache-dir "$TOOLCHAIN/frameworks/.mypy"
}

lint_scripts() {
  node_modules/.bin/eslint --max-warnings 0 .
  node_modules/.bin/tsc --project wasm --noEmit
  node_modules/.bin/tsc --project web
  "$LINTERS/shellcheck" --external-sources run .ci/run scripts/*.sh
  "$LINTERS/actionlint" -shellcheck "$LINTERS/shellcheck"
}

run_linters() {
  local tools=(linters emulators frameworks onednn)
  use_compiler_cache
  install_meanwhile "${tools[@]}"
  build_all
  wait
  need "${tools[@]}"
  stage "Building the Python package" build_python
  stage "Checking formatting" check_formatting
  stage "Linting and type-checking Python" lint_python &
  stage "Linting and type-checking TypeScript and the scripts" lint_scripts
  wait $!
  stage "Linting C++" run_clang_tidy
}
