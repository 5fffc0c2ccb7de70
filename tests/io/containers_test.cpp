#include <doctest/doctest.h>

#include <zeropoint/error.hpp>
#include <zeropoint/model.hpp>
#include <zeropoint/tensor_files.hpp>

#include "support/zip_builder.hpp"

using namespace zeropoint;

namespace {

std::string safetensors(const std::string& header, const std::string& data = "") {
  return test::little_endian_bytes(header.size(), 8) + header + data;
}

/// An archive of one small array, with the claims of `item`.
std::string zip(test::ZipItem item) {
  item.name = item.name.empty() ? "a.npy" : item.name;
  if (item.data.empty()) {
    item.data = write_tensor(TensorFormat::npy, {2}, std::vector<std::int8_t>{5, -6});
  }
  return test::zip_of({item});
}

/// The error from opening a file and reading all of it.
std::string refusal_of(const std::string& file) {
  try {
    const Model model = open_model(file);
    for (const ModelTensor& tensor : model.description().tensors) {
      model.bytes(tensor.name);
    }
    return "accepted";
  } catch (const Error& error) {
    return error.what();
  }
}

void check_refused(const std::string& file, const std::string& cause) {
  const std::string message = refusal_of(file);
  CAPTURE(message);
  CHECK(message.find(cause) != std::string::npos);
}

}  // namespace

TEST_CASE("an archive's claims are checked before anything is allocated") {
  CHECK(open_model(zip({})).codes("a").to_vector() == std::vector<std::int32_t>{5, -6});
  check_refused(zip({.flags = 1}), "encrypted");
  check_refused(zip({.method = 14}), "method 14");
  check_refused(zip({.checksum = 1}), "checksum");
  check_refused(zip({.size = 1U << 30U}), "claims 1073741824 bytes");
  check_refused(zip({.method = 8, .size = 1U << 30U}), "claims 1073741824 bytes");
  check_refused(zip({.data = "\xFF\xFF\xFF", .method = 8, .size = 200}), "cannot inflate");
  check_refused(zip({}).erase(40, 1), "directory entry");
  check_refused(zip({.name = "notes.txt"}), "no model in it");
}

TEST_CASE("a safetensors header is checked against its data") {
  const auto with = [](const std::string& shape, const std::string& offsets) {
    return safetensors(
        R"({"a":{"dtype":"I8","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}}", "\5\6");
  };
  CHECK(open_model(with("[2]", "[0,2]")).elements("a", 1, 9) == std::vector<double>{6});
  check_refused(with("[2]", "[0,3]"), "cut short");
  check_refused(with("[2]", "[2,0]"), "in order");
  check_refused(with("[3]", "[0,2]"), "is given 2 bytes");
  check_refused(with("[-2]", "[0,2]"), "no valid shape");
  check_refused(with("[0,100000,100000]", "[0,0]"), "too large");
  check_refused(safetensors("{\"a\":" + std::string(100000, '[')), "nested");
  check_refused(safetensors("{\"a\":}"), "not valid JSON");
  check_refused(test::little_endian_bytes(200'000'000, 8) + "{}", "the limit is");
  check_refused(safetensors(R"({"a":{"dtype":"F6_E2M3","shape":[1],"data_offsets":[0,1]}})", "x"),
                "is not supported");
}

TEST_CASE("names become valid UTF-8, and an invalid scale costs only a note") {
  CHECK(open_model(zip({.name = "\xFF\xC3\xA9\xED\xA0\x80.npy"})).description().tensors[0].name ==
        "\\xff\xC3\xA9\\xed\\xa0\\x80");
  const Model model =
      open_model(safetensors(R"({"fc.weight":{"dtype":"I8","shape":[1,1],"data_offsets":[0,1]},)"
                             R"("fc.weight_scale":{"dtype":"I8","shape":[],"data_offsets":[1,2]}})",
                             std::string("\7\0", 2)));
  CHECK(model.codes("fc.weight").code(0) == 7);
  CHECK(model.layer("fc").form == LayerForm::listed);
  CHECK(model.description().notes.at(0).find("scale 0") != std::string::npos);
}
