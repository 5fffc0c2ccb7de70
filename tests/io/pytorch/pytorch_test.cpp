// Odd and hostile files of torch.save, and the marks that engines leave on the fixtures.

#include <algorithm>

#include "pickle_bytes.hpp"

namespace zeropoint::test::pickle {
namespace {

Model fixture(const std::string& name) { return open_model_file("models/torch_" + name + ".pt"); }

/// The engines that every piece of the reader's evidence allows.
Names engines_left(const Model& model) {
  Names left = {"fbgemm", "x86", "qnnpack", "onednn"};
  for (const Evidence& evidence : model.description().evidence) {
    std::erase_if(left, [&](const std::string& engine) {
      return std::count(evidence.engines.begin(), evidence.engines.end(), engine) == 0;
    });
  }
  return left;
}

std::string linear_state(const std::string& weight, const std::string& scale) {
  return dict(text("fc.scale") + real(scale) + text("fc.zero_point") + integer(0) +
              text("fc._packed_params._packed_params") + tuple(weight + "N"));
}

TEST_CASE("a PyTorch tensor must lie within its storage") {
  const auto error_for = [](const std::string& root) { return error_in(saved(root)); };
  CHECK_EQ(error_for(tensor()), "no error");
  for (const std::string& outside :
       {tensor(integers({5})), tensor(integers({4}), integers({1}), 1),
        tensor(integers({3}), integers({INT64_MAX})), tensor(integers({INT64_MAX}), integers({0})),
        tensor(integers({1LL << 32, 1LL << 32}), integers({0, 0})), tensor(integers({-1}))}) {
    check_says(error_for(outside), "\"tensor\"");
  }
  check_says(error_for(tensor(integers({4}), integers({-1}), 3)), "negative stride");
  check_says(error_for(tensor(integers({4}), integers({1}), -1)), "offset is negative");
  check_says(error_for(tensor(integers({2, 2}))), "1 stride for the shape");
  check_says(error_for(tensor(tuple("N"))), "its size is no list of integers");
  check_says(error_for(tensor(tuple(repeat(integer(1), 33)))), "33 axes");
  check_says(error_for(tensor(integers({4}), integers({1}), 0, "N")), "it has no storage");
  check_says(error_for(storage("CharStorage", "../0")), "lacks the storage \"../0\"");
}

TEST_CASE("PyTorch's legacy container honours a view of a storage") {
  const std::string view = storage("CharStorage", "0", tuple(text("v") + integer(1) + integer(3)));
  const Model model =
      open_model(legacy(tuple(view + tensor(integers({2}), integers({1}), 1, view))));
  CHECK_EQ(model.codes("0").to_vector(), Codes{2, 3, 4});
  CHECK_EQ(model.codes("1").to_vector(), Codes{3, 4});
}

TEST_CASE("a legacy PyTorch file that is cut anywhere is called cut short") {
  const std::string file = legacy(tensor());
  for (std::size_t size = 14; size < file.size(); ++size) {
    check_says(error_in(file.substr(0, size)), "cut short");
  }
  check_says(error_in(legacy(tensor(), ~std::uint64_t{0})), "cut short");
  check_says(error_in(legacy(storage("NovelStorage"))), "has no known type");
}

TEST_CASE("PyTorch's other formats are refused by name") {
  std::string tar(1024, '\0');
  tar.replace(0, 8, "sys_info").replace(257, 5, "ustar");
  check_says(error_in(tar), "tar format");
  check_says(error_in(archive({{"archive_format", "pt2"}})), "torch.export");
  check_says(error_in(archive({{".data/extern_modules", ""}})), "torch.package");
  check_says(error_in(archive({{"data.pkl", whole("N")}, {"byteorder", "middle"}})), "byte order");
}

TEST_CASE("a PyTorch tensor that cannot be read is listed, and says why") {
  const Model model = fixture("unknown");
  const auto reason = [&](const char* name) { return error_of([&] { model.values(name); }); };
  CHECK_EQ(model.tensor("meta").shape, Shape{2, 3});
  CHECK_EQ(model.tensor("sparse").shape, Shape{3, 3});
  CHECK_EQ(model.tensor("compressed").shape, Shape{4, 4});
  CHECK_EQ(model.tensor("float8").dtype, "float8_e4m3fn");
  check_says(reason("meta"), "meta device");
  check_says(reason("sparse"), "it is sparse");
  check_says(reason("complex"), "complex64");
}

TEST_CASE("invalid parameters of a PyTorch weight cost a note, and not the file") {
  const std::string per_tensor = global("torch", "per_tensor_affine");
  const std::string per_channel = global("torch", "per_channel_affine");
  for (const std::string& qparams :
       {per_tensor + real("0") + integer(0), per_tensor + real("1") + integer(999), per_tensor,
        per_channel + tensor() + tensor() + integer(0),
        per_channel + integers({1, 1}) + integers({0, 0}) + integer(1LL << 32)}) {
    const Model model = open_model(saved(linear_state(quantized(qparams), "0.5")));
    check_says(notes_of(model), "fc.weight");
    CHECK_EQ(model.layer("fc").form, LayerForm::listed);
  }
}

TEST_CASE("a state dict without metadata tells a dynamic Linear by its untouched scale") {
  CHECK_EQ(open_model(saved(linear_state(quantized(), "0.5"))).layer("fc").form,
           LayerForm::requantized);
  const Model model = open_model(saved(linear_state(quantized(), "1")));
  CHECK_EQ(model.layer("fc").form, LayerForm::dynamic);
  CHECK_FALSE(model.layer("fc").reduce_range.has_value());
  check_says(notes_of(model), "taken to be dynamic");
}

TEST_CASE("PyTorch modules that cannot be run say why") {
  const Model model = fixture("listed");
  CHECK_EQ(model.layer("line").obstacle, "it is a 1-D convolution");
  CHECK_EQ(model.layer("mirror").obstacle, "its padding mode is \"reflect\"");
  CHECK_EQ(model.layer("up").obstacle, "it is a transposed convolution");
}

TEST_CASE("the marks on PyTorch's weights point to the engine that packed them") {
  CHECK_EQ(engines_left(fixture("state_fbgemm")), Names{"fbgemm", "x86"});
  CHECK_EQ(engines_left(fixture("state_qnnpack")), Names{"qnnpack"});
  CHECK_EQ(engines_left(fixture("module")), Names{"qnnpack"});
  CHECK_EQ(engines_left(fixture("state_onednn")), Names{"x86", "onednn"});
  CHECK_EQ(engines_left(fixture("dynamic")), Names{"fbgemm", "x86", "onednn"});
  const Names x86 = engines_left(fixture("state_x86"));
  CHECK_EQ(std::count(x86.begin(), x86.end(), "x86"), 1);
#ifdef ZEROPOINT_HAS_ZLIB
  CHECK_EQ(engines_left(fixture("traced_fbgemm")), Names{"fbgemm", "x86"});
  CHECK_EQ(engines_left(fixture("traced_onednn")), Names{"x86", "onednn"});
  CHECK_EQ(engines_left(fixture("frozen_v2")), Names{"qnnpack"});
#endif
}

TEST_CASE("only a weight's zero point proves anything of PyTorch's engine") {
  const auto proofs = [](const Model& model) {
    std::vector<Names> engines;
    for (const Evidence& evidence : model.description().evidence) {
      if (evidence.is_proof) {
        engines.push_back(evidence.engines);
      }
    }
    return engines;
  };
  CHECK_EQ(proofs(fixture("legacy")), std::vector<Names>{{"fbgemm", "x86", "qnnpack"}});
  CHECK(proofs(fixture("state_fbgemm")).empty());
  CHECK(proofs(fixture("state_qnnpack")).empty());
}

}  // namespace
}  // namespace zeropoint::test::pickle
