#pragma once

#include "formats/model/reader.hpp"
#include "formats/pytorch/tensors.hpp"

namespace zeropoint::formats::pytorch {

/// No file names its engine, but each engine leaves marks on the weights that it packs and unpacks.
/// Adds one piece of evidence for each kind of mark that the layers show.
void add_engine_clues(Contents& contents, const TensorReader& tensors);

}  // namespace zeropoint::formats::pytorch
