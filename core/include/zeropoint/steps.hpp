#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace zeropoint {

/// How a number is held, which decides the digits that identify it.
enum class Precision : std::uint8_t { integer, float32, float64 };

/// A named number in a calculation.
struct Quantity {
  std::string symbol;
  double value = 0;
  Precision precision = Precision::integer;
  /// The value as people read it: its shortest digits, or its bits in a "bits" step.
  std::string text;
};

/// One operation of a calculation, as the scalar reference performed it.
struct Step {
  /// A stable name, such as "scale", "round", "shift" or "clamp".
  std::string id;
  /// A heading, such as "Add the zero point".
  std::string title;
  /// The operation in symbols: "r + z". Symbols, numbers and operators are those of
  /// "clamp(round(x × (1 / s_x)) − z, 0, 255)"; an underscore starts a subscript.
  std::string formula;
  /// The same with the operands filled in: "8 + 1".
  std::string worked;
  std::vector<Quantity> operands;
  Quantity result;
  /// One plain sentence on what happened.
  std::string explanation;
  /// What deserves attention: empty, "tie", "near-tie", "clamped", "nan" or "saturated".
  std::string event;
  /// A remark on the event, or on where frameworks differ. Often empty.
  std::string note;
};

/// A calculation, in order.
using Steps = std::vector<Step>;

}  // namespace zeropoint
