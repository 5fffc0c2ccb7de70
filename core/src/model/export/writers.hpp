#pragma once

// Each is defined in the file of its format. They take groups whose names have been made to fit.

#include <zeropoint/model.hpp>
#include <zeropoint/model_export.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

void write_npz(const Groups& groups, const Sink& sink);
void write_safetensors(const Groups& groups, const Sink& sink);
void write_json(const Groups& groups, const Sink& sink);
void write_csv(const Groups& groups, const Sink& sink);
void write_c_header(const Groups& groups, const Sink& sink);
void write_hex(const Groups& groups, const Sink& sink);

class ChainRun;

void write_c_program(Context& context, const ChainRun& chain, const ExportOptions& options,
                     std::vector<std::string>& notes, const Sink& sink);

}  // namespace zeropoint::model::exports
