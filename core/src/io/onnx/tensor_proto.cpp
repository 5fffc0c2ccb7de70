#include "io/onnx/tensor_proto.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/onnx/schema.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::onnx {

/// A TensorProto, less its data.
struct TensorReader::Header {
  explicit Header(std::string_view message = {}, std::string_view given_name = {});

  std::string_view name;
  std::string_view type = type_name(0);
  std::vector<std::int64_t> dims;
  std::optional<std::string_view> raw;
  bool is_segment = false;
  bool is_external = false;
  std::string_view location;
  std::string_view offset;
  std::string_view length;
};

namespace {

// clang-format off
constexpr std::string_view kTypes[] = {
    "undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool",
    "float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8_e4m3fn",
    "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "uint4", "int4", "float4_e2m1fn", "float8_e8m0fnu",
    "uint2", "int2"};
// clang-format on

/// The field that lists the elements of a tensor with no raw_data.
ListedData listing_of(const ElementTraits& traits, std::size_t message) {
  ListedData data{.message = message,
                  .field = TensorField::int32_data,
                  .entry_bytes = std::max(traits.bits / 8, 1U),
                  .is_signed = traits.kind == 'i' && traits.bits >= 8};
  if (traits.type == ElementType::float32) {
    data.field = TensorField::float_data;
    data.entry_type = protobuf::WireType::fixed32;
  } else if (traits.type == ElementType::float64) {
    data.field = TensorField::double_data;
    data.entry_type = protobuf::WireType::fixed64;
  } else if (traits.type == ElementType::int64) {
    data.field = TensorField::int64_data;
  } else if (traits.type == ElementType::uint32 || traits.type == ElementType::uint64) {
    data.field = TensorField::uint64_data;
  }
  return data;
}

/// The payloads of all fields of one number.
struct Payloads {
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  std::string_view last = {};
};

Payloads payloads_of(std::string_view message, std::uint32_t number) {
  Payloads payloads;
  for (protobuf::FieldReader reader(message, "a tensor"); const auto field = reader.next();) {
    if (field->number == number) {
      payloads = {payloads.count + 1, payloads.bytes + field->payload.size(), field->payload};
    }
  }
  return payloads;
}

/// Whether a location stays within the model's folder, on any system.
bool is_confined(std::string_view location) {
  const bool has_drive = location.size() >= 2 && location[1] == ':';
  if (location.empty() || location.size() > max_name_bytes || has_drive ||
      location.find_first_of("/\\") == 0 || location.find('\0') != std::string_view::npos) {
    return false;
  }
  for (std::size_t start = 0; start <= location.size();) {
    const std::size_t end = std::min(location.find_first_of("/\\", start), location.size());
    if (location.substr(start, end - start) == "..") {
      return false;
    }
    start = end + 1;
  }
  return true;
}

std::uint64_t parse_count(std::string_view text, std::string_view key, std::string_view name) {
  const auto count = whole_text_as<std::uint64_t>(text);
  if (!count) {
    fail("the ONNX file is damaged: the ", key, " of the tensor \"", name, "\" is \"",
         text.substr(0, 40), "\", which is no count of bytes");
  }
  return *count;
}

[[noreturn]] void fail_size(std::string_view name, std::uint64_t found, std::uint64_t needed) {
  fail("the ONNX file is damaged: the tensor \"", name, "\" has ", found,
       " bytes of data, but its shape and type need ", needed);
}

}  // namespace

std::string_view type_name(std::int64_t code) {
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : "unknown";
}

TensorReader::Header::Header(std::string_view message, std::string_view given_name) {
  for (protobuf::FieldReader reader(message, "a tensor"); const auto field = reader.next();) {
    if (field->number == TensorField::dims) {
      protobuf::append_integers(*field, dims, max_rank + 1);
    } else if (field->number == TensorField::data_type) {
      type = type_name(field->integer());
    } else if (field->number == TensorField::name) {
      name = field->bytes();
    } else if (field->number == TensorField::raw_data) {
      raw = field->bytes();
    } else if (field->number == TensorField::segment) {
      is_segment = true;
    } else if (field->number == TensorField::data_location) {
      is_external = field->integer() == 1;
    } else if (field->number == TensorField::external_data) {
      const auto key = protobuf::find_bytes(field->bytes(), EntryField::key, "a tensor's location");
      const auto value =
          protobuf::find_bytes(field->bytes(), EntryField::value, "a tensor's location");
      location = key == "location" ? value.value_or("") : location;
      offset = key == "offset" ? value.value_or("") : offset;
      length = key == "length" ? value.value_or("") : length;
    }
  }
  name = given_name.empty() ? name : given_name;
  if (name.size() > max_name_bytes) {
    fail("a tensor's name takes ", name.size(), " bytes, but the limit is ", max_name_bytes);
  }
}

TensorReader::Added TensorReader::add(const Header& header, OnnxContainer::Source source,
                                      std::uint64_t size, std::string obstacle) {
  const std::size_t tensor =
      contents_.add_tensor({.name = std::string(header.name),
                            .dtype = std::string(header.type),
                            .shape = checked_shape(header.dims, header.name)},
                           {.type = element_type_named(header.type).value_or(ElementType::uint8),
                            .storage = container_.add_storage(std::move(source), size, header.name),
                            .obstacle = std::move(obstacle)});
  return {tensor, header.name, header.type};
}

TensorReader::Added TensorReader::add_external(const Header& header, std::size_t message,
                                               std::uint64_t size) {
  if (!is_confined(header.location)) {
    return add(header, RawData{}, 0,
               concat("its data is said to be in \"", header.location.substr(0, 200),
                      "\", which is no file within the model's folder"));
  }
  // To ONNX Runtime, a length of 0 is one that was left out.
  const std::uint64_t length =
      header.length.empty() ? 0 : parse_count(header.length, "length", header.name);
  if (length != 0 && length != size) {
    fail_size(header.name, length, size);
  }
  if (locations_.insert(header.location).second) {
    contents_.description.external_files.emplace_back(header.location);
  }
  const std::uint64_t offset =
      header.offset.empty() ? 0 : parse_count(header.offset, "offset", header.name);
  return add(header, ExternalData{message, std::string(header.location), offset}, size);
}

TensorReader::Added TensorReader::read_dense(const protobuf::Field& tensor, MessageNumber parent,
                                             std::string_view name) {
  const Header header(tensor.bytes(), name);
  const std::optional<ElementType> type = element_type_named(header.type);
  if (!type || header.is_segment) {
    return add(header, RawData{}, 0,
               type ? "it is a segment of a tensor" : concat("its type is ", header.type));
  }
  const ElementTraits& traits = traits_of(*type);
  const std::uint64_t count = element_count(checked_shape(header.dims, header.name));
  if (count > std::numeric_limits<std::uint64_t>::max() / 128) {
    fail("the ONNX file is damaged: the tensor \"", header.name, "\" has ", count, " elements");
  }
  const std::uint64_t size = (count * traits.bits + 7) / 8;

  if (header.is_external) {
    return add_external(header, container_.add_message(tensor, parent), size);
  }
  if (header.raw) {
    if (header.raw->size() != size) {
      fail_size(header.name, header.raw->size(), size);
    }
    return add(header, RawData{*header.raw}, size);
  }

  const ListedData listing = listing_of(traits, container_.add_message(tensor, parent));
  const Payloads payloads = payloads_of(tensor.payload, listing.field);
  if (listing.entry_type == protobuf::WireType::varint) {
    // Counting varints would mean reading them. Each takes a byte or more.
    if (const std::uint64_t least = size / listing.entry_bytes; payloads.bytes < least) {
      fail_size(header.name, payloads.bytes, least);
    }
  } else if (payloads.bytes != size) {
    fail_size(header.name, payloads.bytes, size);
  } else if (payloads.count == 1) {
    return add(header, RawData{payloads.last}, size);
  }
  return add(header, listing, size);
}

TensorReader::Added TensorReader::read_sparse(const protobuf::Field& tensor,
                                              std::string_view name) {
  Header header(protobuf::find_bytes(tensor.bytes(), SparseTensorField::values, "a sparse tensor")
                    .value_or(""),
                name);
  header.dims.clear();
  for (protobuf::FieldReader reader(tensor.bytes(), "a sparse tensor");
       const auto field = reader.next();) {
    if (field->number == SparseTensorField::dims) {
      protobuf::append_integers(*field, header.dims, max_rank + 1);
    }
  }
  return add(header, RawData{}, 0, "it is sparse");
}

TensorReader::Added TensorReader::add_zero(std::string_view type, std::string_view name) {
  const ElementType element = element_type_named(type).value_or(ElementType::float32);
  const std::size_t size = bytes_per_element(element);
  const std::size_t storage = contents_.derive_storage(
      size, [size](Container& /*file*/) { return std::string(size, '\0'); });
  return {contents_.add_tensor({.name = std::string(name)}, {.type = element, .storage = storage}),
          name, type};
}

TensorReader::Added TensorReader::read_numbers(const protobuf::Field& attribute,
                                               MessageNumber parent, std::uint32_t field,
                                               std::string_view name) {
  const bool is_real = field == AttributeField::real || field == AttributeField::reals;
  Header header({}, name);
  header.type = is_real ? "float32" : "int64";
  ListedData listing = listing_of(traits_of(is_real ? ElementType::float32 : ElementType::int64),
                                  container_.add_message(attribute, parent));
  listing.field = field;

  std::int64_t count = 0;
  for (protobuf::FieldReader reader(attribute.bytes(), "an attribute");
       const auto each = reader.next();) {
    if (each->number == field) {
      const auto ends_varint = [](unsigned char byte) { return byte < 0x80; };
      count += is_real ? std::ssize(each->payload) / 4
                       : std::count_if(each->payload.begin(), each->payload.end(), ends_varint);
    }
  }
  if (field == AttributeField::reals || field == AttributeField::integers) {
    header.dims = {count};
  }
  return add(header, listing, static_cast<std::uint64_t>(count) * listing.entry_bytes);
}

}  // namespace zeropoint::io::onnx
