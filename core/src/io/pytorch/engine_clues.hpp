#pragma once

#include "io/pytorch/tensors.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::pytorch {

/// No file names its engine, but each engine leaves marks on the weights that it packs and unpacks.
/// Adds one piece of evidence for each kind of mark that the layers show.
void add_engine_clues(Contents& contents, const TensorReader& tensors);

}  // namespace zeropoint::io::pytorch
