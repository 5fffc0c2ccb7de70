#pragma once

// The whole of zeropoint::core. zeropoint::formats is in <zeropoint/formats.hpp>.

#include <zeropoint/any_tensor.hpp>
#include <zeropoint/calibration.hpp>
#include <zeropoint/caveats.hpp>
#include <zeropoint/codes.hpp>
#include <zeropoint/constants.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/dtype.hpp>
#include <zeropoint/error.hpp>
#include <zeropoint/explain.hpp>
#include <zeropoint/faults.hpp>
#include <zeropoint/graph.hpp>
#include <zeropoint/interruption.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/matmul.hpp>
#include <zeropoint/network.hpp>
#include <zeropoint/number_formats.hpp>
#include <zeropoint/numbers.hpp>
#include <zeropoint/operators.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/quantize.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/requantize.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/session.hpp>
#include <zeropoint/statistics.hpp>
#include <zeropoint/steps.hpp>
#include <zeropoint/tensor.hpp>
