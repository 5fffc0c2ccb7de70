#pragma once

// What porting or quantizing a model costs, for people.

#include <span>
#include <string>
#include <zeropoint/model_export.hpp>
#include <zeropoint/model_quantize.hpp>

namespace zeropoint::cli {

std::string format_port_costs(std::span<const PortCost> costs);
std::string format_layer_errors(const QuantizeModelReport& report);

}  // namespace zeropoint::cli
