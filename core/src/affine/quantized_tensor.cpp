#include <cstring>
#include <zeropoint/quantized_tensor.hpp>

#include "affine/groups.hpp"
#include "base/message.hpp"

namespace zeropoint {
namespace {

// Checks before anything is allocated for the shape.
Shape filled_by(std::size_t size, Shape shape) {
  check_size(size, shape, "the data");
  return shape;
}

template <class Source>
void copy_checked(const Source& source, QuantizedTensor& target) {
  const CodeSpan codes = target.codes();
  std::size_t flat = 0;
  try {
    for (; flat < codes.size(); ++flat) {
      codes.set(flat, checked_code(source[flat], target.params().dtype()));
    }
  } catch (const Error& error) {
    if (codes.size() == 1) {
      throw;
    }
    fail(error.what(), "; it is at ", unflatten_index(target.shape(), flat));
  }
}

}  // namespace

QuantizedTensor::QuantizedTensor(Params params, Shape shape)
    : params_(std::move(params).fitted_to(shape)),
      shape_(std::move(shape)),
      size_(element_count(shape_)),
      bytes_(size_ * (bits_of(storage_of(params_.dtype())) / 8)) {}

QuantizedTensor::QuantizedTensor(Params params, Shape shape, ConstCodeSpan source)
    : QuantizedTensor(std::move(params), filled_by(source.size(), std::move(shape))) {
  if (source.storage() == params_.dtype() && size_ > 0) {
    std::memcpy(bytes_.data(), source.data(), bytes_.size());
    return;
  }
  copy_checked(source, *this);
}

QuantizedTensor::QuantizedTensor(Params params, const Tensor<double>& source)
    : QuantizedTensor(std::move(params), filled_by(source.values.size(), source.shape)) {
  copy_checked(source.values, *this);
}

std::vector<std::int32_t> QuantizedTensor::to_vector() const {
  return codes().visit(
      [this](const auto* first) { return std::vector<std::int32_t>(first, first + size_); });
}

std::int32_t QuantizedTensor::code(std::size_t flat) const {
  check_position(flat, shape_);
  return codes()[flat];
}

void QuantizedTensor::set_code(std::size_t flat, std::int64_t code) {
  check_position(flat, shape_);
  codes().set(flat, checked_code(static_cast<double>(code), params_.dtype()));
}

void QuantizedTensor::flip_bit(std::size_t flat, int bit) {
  codes().set(flat, zeropoint::flip_bit(code(flat), bit, params_.dtype()));
}

}  // namespace zeropoint
