#pragma once

#include <emscripten/val.h>

#include <memory>
#include <zeropoint/context.hpp>
#include <zeropoint/model.hpp>

namespace zeropoint::js {

/// Embind hands over copies, and a model cannot be copied, so its handles share it.
struct ModelHandle {
  std::shared_ptr<Model> model;
  std::shared_ptr<Context> context;

  /// For a call that runs a callback, which may dispose of the handle.
  ModelHandle kept() const { return *this; }
};

std::vector<AnyTensor> any_tensors_from(const emscripten::val& list);

}  // namespace zeropoint::js
