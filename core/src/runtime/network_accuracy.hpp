#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include <zeropoint/network.hpp>

namespace zeropoint::runtime {

/// The position of the first greatest code in each row of [batch, classes].
std::vector<std::int32_t> classes_of(const QuantizedTensor& scores);

/// Throws unless each input has a row of scores, and a label that is one of its classes.
void check_labels(const LabelledInputs& data, const Shape& scores);

Accuracy accuracy_of(std::span<const std::int32_t> predictions,
                     std::span<const std::int32_t> labels);

}  // namespace zeropoint::runtime
