#pragma once

#include "io/reader.hpp"

namespace zeropoint::io::pytorch {

/// Makes a layer of each node that has none yet, and that has a weight or stands between PT2E's
/// conversions. A Linear or a Conv2d there is described as the integer kernel that a backend makes
/// of it.
void add_layers_of_graph(GraphBuilder& graph, Contents& contents);

}  // namespace zeropoint::io::pytorch
