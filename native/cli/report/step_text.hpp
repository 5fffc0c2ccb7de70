#pragma once

// Steps, traces and diagnoses for people.

#include <string>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/explain.hpp>

namespace zeropoint::cli {

std::string format_steps(const Steps& steps);
std::string format_trace(const Trace& trace);
std::string format_diagnosis(const Diagnosis& diagnosis);

}  // namespace zeropoint::cli
