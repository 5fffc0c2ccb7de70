#pragma once

// The whole of zeropoint::formats: tensors as text and .npy, and model files.

#include <zeropoint/campaign.hpp>
#include <zeropoint/files.hpp>
#include <zeropoint/model.hpp>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_description.hpp>
#include <zeropoint/model_export.hpp>
#include <zeropoint/model_quantize.hpp>
#include <zeropoint/model_run.hpp>
#include <zeropoint/tensor_files.hpp>
