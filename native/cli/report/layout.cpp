#include "report/layout.hpp"

#include <algorithm>
#include <span>

namespace zeropoint::cli {
namespace {

constexpr std::size_t most_shown_whole = 256;
constexpr std::size_t edge_length = 3;

std::string pad_left(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, width_of(text)), ' ') + std::string(text);
}

/// Lays a tensor out twice: once to learn the widest number, and once to align to it.
class TensorPrinter {
 public:
  TensorPrinter(const Shape& shape, std::size_t indent,
                const std::function<std::string(std::size_t)>& element)
      : shape_(shape), indent_(indent), element_(element), elided_(is_elided(shape)) {}

  std::string print() {
    block(0, 0);
    // A single line has nothing to line up with.
    const bool one_line = shape_.size() == 1 && (elided_ || shape_[0] <= values_per_line(widest_));
    width_ = one_line ? 0 : widest_;
    return block(0, 0);
  }

 private:
  std::size_t values_per_line(std::size_t width) const {
    const std::size_t margin = std::min(line_width, indent_ + 2 * shape_.size());
    return std::max(2 * edge_length + 1, (line_width - margin) / (width + 2));
  }

  std::string separator(std::size_t axis, std::size_t shown) const {
    const std::size_t axes_inside = shape_.size() - axis - 1;
    if (axes_inside == 0 && shown % values_per_line(width_) != 0) {
      return ", ";
    }
    return (axes_inside > 1 ? ",\n\n" : ",\n") + std::string(indent_ + axis + 1, ' ');
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tensor has axes
  std::string block(std::size_t axis, std::size_t position) {
    if (axis == shape_.size()) {
      const std::string number = element_(position);
      widest_ = std::max(widest_, number.size());
      return pad_left(number, width_);
    }
    const std::size_t length = shape_[axis];
    const bool skips = elided_ && length > 2 * edge_length + 1;
    std::string text = "[";
    std::size_t shown = 0;
    for (std::size_t index = 0; index < length; ++index, ++shown) {
      text += shown == 0 ? "" : separator(axis, shown);
      if (skips && index == edge_length) {
        text += "...";
        index = length - edge_length - 1;
      } else {
        text += block(axis + 1, position * length + index);
      }
    }
    return text + "]";
  }

  std::span<const std::size_t> shape_;
  std::size_t indent_;
  std::function<std::string(std::size_t)> element_;
  bool elided_;
  std::size_t widest_ = 0;
  std::size_t width_ = 0;
};

}  // namespace

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
  }));
}

std::string pad_right(std::string_view text, std::size_t width) {
  return std::string(text) + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string wrap(std::string_view text, std::size_t indent) {
  std::string wrapped;
  std::size_t column = indent;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (column > indent && column + 1 + width_of(word) > line_width) {
      wrapped += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += width_of(word);
  }
  return wrapped;
}

std::string format_table(const std::vector<Cells>& rows, std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size());
  for (const Cells& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), width_of(row[column]));
    }
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto pad = alignments[column] == 'r' ? pad_left : pad_right;
      line += "  " + pad(row[column], widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

bool is_elided(const Shape& shape) {
  const auto is_long = [](std::size_t length) { return length > 2 * edge_length + 1; };
  return element_count(shape) > most_shown_whole &&
         std::any_of(shape.begin(), shape.end(), is_long);
}

std::string format_tensor(const Shape& shape, std::size_t indent,
                          const std::function<std::string(std::size_t)>& element) {
  return element_count(shape) == 0 ? "[]" : TensorPrinter(shape, indent, element).print();
}

}  // namespace zeropoint::cli
