#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "io/onnx/onnx_container.hpp"
#include "io/protobuf/wire.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::onnx {

/// "float32" and so on, spelt as ElementTraits::name where there is such a type.
std::string_view type_name(std::int64_t code);

/// Adds the file's constants to a model's tensors.
class TensorReader {
 public:
  struct Added {
    std::size_t tensor;
    /// As the graph's nodes spell it.
    std::string_view name;
    std::string_view type;
  };

  TensorReader(OnnxContainer& container, Contents& contents)
      : container_(container), contents_(contents) {}

  /// A TensorProto. `name`, unless empty, takes the place of its own.
  Added read_dense(const protobuf::Field& tensor, MessageNumber parent, std::string_view name = {});

  /// A SparseTensorProto, which is listed but cannot be read.
  Added read_sparse(const protobuf::Field& tensor, std::string_view name = {});

  /// The number or numbers that one field of a Constant's attribute holds.
  Added read_numbers(const protobuf::Field& attribute, MessageNumber parent, std::uint32_t field,
                     std::string_view name);

  /// A Constant's scalar of 0, whose field proto3 leaves out.
  Added add_zero(std::string_view type, std::string_view name);

 private:
  struct Header;

  Added add(const Header& header, OnnxContainer::Source source, std::uint64_t size,
            std::string obstacle = {});
  Added add_external(const Header& header, std::size_t message, std::uint64_t size);

  OnnxContainer& container_;
  Contents& contents_;
  std::set<std::string_view> locations_;
};

}  // namespace zeropoint::io::onnx
