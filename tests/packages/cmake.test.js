// The library as other CMake projects get it, each in a folder outside the checkout.
import assert from "node:assert/strict";
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, root } from "../cli/cli.js";
import { repositoryIn, run } from "./tools.js";

const build = join(root, "build");
// As PyTorch 2.10 gives them, with its observers and the qnnpack engine.
const LAYER_CODES = /^codes: 183 79\n/;

function checkInstalled(folder, prefix) {
  cpSync(join(root, "native/examples"), join(folder, "examples"), { recursive: true });
  // It must link into a shared library too.
  appendFileSync(
    join(folder, "examples/CMakeLists.txt"),
    "add_library(shared SHARED export_model.cpp)\ntarget_link_libraries(shared PRIVATE zeropoint::formats)\n",
  );
  const prefixes = [prefix, process.env.ZEROPOINT_LIBRARIES ?? ""].join(";");
  run(folder, "cmake", "-S", "examples", "-B", "out", `-DCMAKE_PREFIX_PATH=${prefixes}`);
  run(folder, "cmake", "--build", "out");
  assert.match(run(folder, "out/run_layer"), LAYER_CODES);

  const model = join(root, "web/public/samples/convnet.pt");
  assert.match(run(folder, "out/export_model", model, "a.npz"), /^conv1 \[8, 3, 3, 3\]\n/);
  run(folder, join(prefix, "bin/zeropoint"), "export", model, "-o", "b.npz");
  assert.deepEqual(readFileSync(join(folder, "a.npz")), readFileSync(join(folder, "b.npz")));
}

test("cmake --install gives a package that find_package finds", (context) => {
  const folder = folderWith(context);
  run(folder, "cmake", "--install", build, "--prefix", "prefix");
  checkInstalled(folder, join(folder, "prefix"));
});

test("so does the CPack archive, wherever it is unpacked", (context) => {
  const folder = folderWith(context);
  run(folder, "cpack", "--config", join(build, "CPackConfig.cmake"));
  const archive = readdirSync(folder).find((name) => name.endsWith(".tar.gz"));
  run(folder, "cmake", "-E", "tar", "xf", archive);
  checkInstalled(folder, join(folder, archive.replace(".tar.gz", "")));
});

test("FetchContent builds the core alone", (context) => {
  const folder = folderWith(context);
  cpSync(join(root, "native/examples/run_layer.cpp"), join(folder, "run_layer.cpp"));
  const lines = [
    "cmake_minimum_required(VERSION 3.21)",
    "project(consumer CXX)",
    "include(FetchContent)",
    `FetchContent_Declare(zeropoint GIT_REPOSITORY ${repositoryIn(folder)} GIT_TAG main)`,
    "FetchContent_MakeAvailable(zeropoint)",
    "add_executable(run_layer run_layer.cpp)",
    "target_link_libraries(run_layer PRIVATE zeropoint::core)",
  ];
  writeFileSync(join(folder, "CMakeLists.txt"), lines.join("\n"));
  run(folder, "cmake", "-B", "out");
  const built = run(folder, "cmake", "--build", "out", "--parallel", "2");
  assert.doesNotMatch(built, /zeropoint_(tests|bench|formats|cli)/);
  assert.ok(!existsSync(join(folder, "out/_deps/zeropoint-build/dependencies")));
  assert.match(run(folder, "out/run_layer"), LAYER_CODES);
});
