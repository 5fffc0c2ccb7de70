#include "arrays.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>
#include <zeropoint/error.hpp>

#include "from_python.hpp"

namespace zeropoint::python {
namespace {

/// Vector stores that straddle no cache line are quicker.
constexpr std::align_val_t kCacheLine{64};

/// As NumPy does for its large arrays. Filling fresh memory is mostly page faults otherwise.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (size >= std::size_t{4} << 20U) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % sysconf(_SC_PAGESIZE);
    madvise(static_cast<char*>(data) + skipped, size - skipped, MADV_HUGEPAGE);
  }
#endif
}

/// Not a subclass, such as a masked array, whose memory is not all that it means.
bool is_plain_array(nb::handle given) {
  static nb::handle ndarray;
  if (!ndarray.is_valid()) {
    ndarray = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  }
  return given.type().is(ndarray);
}

template <class View>
bool is_aligned(const View& view) {
  return reinterpret_cast<std::uintptr_t>(view.data()) % view.itemsize() == 0;
}

std::string type_name(nb::dlpack::dtype dtype) {
  const auto code = static_cast<nb::dlpack::dtype_code>(dtype.code);
  return (code == nb::dlpack::dtype_code::Float ? "float"
          : code == nb::dlpack::dtype_code::Int ? "int"
                                                : "uint") +
         std::to_string(dtype.bits);
}

}  // namespace

Array::Array(nb::handle given, const char* name) {
  if (PyFloat_CheckExact(given.ptr())) {
    number_ = PyFloat_AsDouble(given.ptr());
    return;
  }
  if (is_plain_array(given) && take(given)) {
    return;
  }
  static nb::handle as_array;
  if (!as_array.is_valid()) {
    as_array = from_package("_arrays", "as_array").release();
  }
  if (!take(as_array(given, name))) {
    refuse(given, name, "an array of numbers");
  }
}

bool Array::take(nb::handle array) {
  if (!nb::try_cast(array, view_, false)) {
    return false;
  }
  size_ = view_.size();
  shape_.assign(view_.shape_ptr(), view_.shape_ptr() + view_.ndim());
  const nb::dlpack::dtype dtype = view_.dtype();
  return is_aligned(view_) && (dtype == nb::dtype<float>() || dtype == nb::dtype<double>() ||
                               dtype == nb::dtype<std::int64_t>() || codes());
}

std::span<const std::byte> Array::bytes() const {
  if (!view_.is_valid()) {
    return {};
  }
  return {static_cast<const std::byte*>(view_.data()), view_.nbytes()};
}

void Array::reshape(nb::handle shape) {
  if (!is_set(shape)) {
    return;
  }
  Shape wanted = value_from<Shape>(shape, "shape");
  if (element_count(wanted) != size_ || (shape_.size() > 1 && wanted != shape_)) {
    throw Error("the data has the shape " + format_shape(shape_) + ", but the options say " +
                format_shape(wanted));
  }
  shape_ = std::move(wanted);
}

std::optional<ConstCodeSpan> Array::codes() const {
  for (const DType dtype : {DType::uint8, DType::int8, DType::uint16, DType::int16, DType::int32}) {
    if (view_.is_valid() && view_.dtype() == numpy_type_of(dtype)) {
      return ConstCodeSpan(view_.data(), size_, dtype);
    }
  }
  return std::nullopt;
}

std::span<const float> Array::floats() {
  if (view_.is_valid() && view_.dtype() == nb::dtype<float>()) {
    return {static_cast<const float*>(view_.data()), size_};
  }
  return rounded_ = tensor<float>().values;
}

Tensor<std::int32_t> Array::int32s() const {
  return visit([&](const auto* first) {
    Tensor<std::int32_t> tensor{shape_, std::vector<std::int32_t>(size_)};
    std::transform(first, first + size_, tensor.values.begin(), [](auto value) {
      return checked_code(static_cast<double>(value), DType::int32);
    });
    return tensor;
  });
}

AnyTensor Array::any_tensor() const {
  return visit([&]<class T>(const T* first) {
    using Held = std::conditional_t<std::is_same_v<T, std::uint16_t>, std::int32_t, T>;
    return AnyTensor{shape_, std::vector<Held>(first, first + size_)};
  });
}

Output::Output(nb::handle out, const Shape& shape, nb::dlpack::dtype dtype) {
  if (!is_set(out)) {
    const std::size_t size = element_count(shape) * (dtype.bits / 8U) + 1;
    data_ = operator new(size, kCacheLine);
    ask_for_huge_pages(data_, size);
    owner_ = nb::capsule(data_, [](void* data) noexcept { operator delete(data, kCacheLine); });
    return;
  }
  nb::ndarray<nb::c_contig, nb::device::cpu> view;
  if (!is_plain_array(out) || !nb::try_cast(out, view, false) || view.dtype() != dtype ||
      !is_aligned(view) || Shape(view.shape_ptr(), view.shape_ptr() + view.ndim()) != shape) {
    throw Error("the option out must be a writable NumPy array in row-major order, of " +
                type_name(dtype) + " and of the shape " + format_shape(shape));
  }
  given_ = out;
  // As long as a view of it lives, NumPy refuses to resize the array.
  owner_ = out.attr("view")();
  data_ = view.data();
}

std::span<const std::byte> bytes_of(ConstCodeSpan codes) {
  return {static_cast<const std::byte*>(codes.data()), codes.size_bytes()};
}

void check_apart(std::span<const std::byte> input, std::span<const std::byte> out) {
  const std::less<> is_before;
  if (is_before(input.data(), out.data() + out.size()) &&
      is_before(out.data(), input.data() + input.size())) {
    throw Error("the option out must not overlap the input");
  }
}

nb::dlpack::dtype numpy_type_of(DType dtype) {
  return ConstCodeSpan(nullptr, 0, dtype).visit([]<class T>(const T* /*codes*/) {
    return nb::dtype<T>();
  });
}

}  // namespace zeropoint::python
