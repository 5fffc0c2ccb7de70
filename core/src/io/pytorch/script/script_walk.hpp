#pragma once

#include "io/pytorch/module_layers.hpp"
#include "io/pytorch/script/code_library.hpp"

namespace zeropoint::io::pytorch::script {

struct Script {
  const Node& root;
  const Node& constants;
  ReadEntry read;
};

/// Follows the root module's `forward` on symbols, computing no tensor. Each layer that it meets
/// moves from `unreached` to the description, with what the code shows of it, and each call joins
/// the graph. Code that it cannot follow costs a note.
void follow_code(const Script& script, const Modules& modules, TensorReader& tensors,
                 ModuleLayers& unreached, Contents& contents);

}  // namespace zeropoint::io::pytorch::script
