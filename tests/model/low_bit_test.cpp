#include <filesystem>
#include <zeropoint/model.hpp>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_export.hpp>

#include "support/helpers.hpp"

// Beside each file, NAME.truth has what its library reads: see tests/frameworks/low_bit/record.py.

namespace zeropoint::test {
namespace {

struct Checkpoint {
  explicit Checkpoint(const std::string& own_path)
      : path(own_path), truth(open_model_file(path + ".truth")) {}

  Model open(std::string content) const {
    return open_model(std::move(content), {.packing = {.gptq_wraps = has("gptq_wrapping")}});
  }
  Model open() const { return open(open_model_file(path).save()); }
  bool has(std::string_view word) const { return path.find(word) != std::string::npos; }

  /// The tensors that the truth has under a prefix such as "values/".
  std::vector<std::string> names(const std::string& prefix) const {
    std::vector<std::string> found;
    for (const ModelTensor& tensor : truth.description().tensors) {
      if (tensor.name.starts_with(prefix)) {
        found.push_back(tensor.name.substr(prefix.size()));
      }
    }
    return found;
  }

  /// Two libraries show their weights only as a product, which loses the sign of a zero.
  void check_values(const std::string& name, Tensor<float> ours) const {
    INFO(name);
    for (float& value : ours.values) {
      value = value == 0 && (has("gptq") || has("n_bits")) ? 0 : value;
    }
    const Tensor<float> theirs = truth.values("values/" + name);
    CHECK_EQ(ours.shape, theirs.shape);
    CHECK_EQ(bits_with_one_nan(ours.values), bits_with_one_nan(theirs.values));
  }

  std::string path;
  Model truth;
};

void for_each_checkpoint(const char* folder, const std::function<void(const Checkpoint&)>& body) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (std::filesystem::path path = entry.path(); path.extension() == ".truth") {
      INFO(path.string());
      body(Checkpoint(path.replace_extension().string()));
      ++count;
    }
  }
  CHECK_GE(count, 4);
}

TEST_CASE("a low-bit checkpoint has its library's values and codes") {
  for_each_checkpoint("low_bit", [](const Checkpoint& it) {
    const Model model = it.open();
    CHECK_FALSE(it.names("values/").empty());
    for (const std::string& name : it.names("values/")) {
      it.check_values(name, model.values(name));
    }
    for (const std::string& name : it.names("codes/")) {
      CHECK_EQ(model.unpack(name).codes.values, codes_of(it.truth.codes("codes/" + name).codes()));
    }
  });
}

TEST_CASE("a dequantized export has the library's values") {
  for_each_checkpoint("low_bit", [](const Checkpoint& it) {
    Context context;
    std::string file;
    export_model(context, it.open(), {.format = ExportFormat::safetensors, .dequantize = true},
                 [&](std::string_view piece) { file += piece; });
    const Model exported = open_model(file);
    CHECK_EQ(exported.description().notes, std::vector<std::string>());
    for (const std::string& name : it.names("values/")) {
      it.check_values(name, exported.values(name));
    }
  });
}

TEST_CASE("a flip in a packed tensor changes one bit of the file, and one logical code") {
  for_each_checkpoint("low_bit", [](const Checkpoint& it) {
    const Model original = it.open();
    const std::string before = original.save();
    for (const ModelTensor& tensor : original.description().tensors) {
      if (!tensor.packing) {
        continue;
      }
      INFO(tensor.name);
      const std::size_t flat = element_count(tensor.shape) * 2 / 3;
      const Index index = unflatten_index(tensor.shape, flat);
      Model model = it.open(before);
      const Change change = model.flip_bit(tensor.name, index, 1);
      const std::string after = model.save();

      Codes expected = original.unpack(tensor.name).codes.values;
      expected[flat] ^= 2;
      const Model saved = it.open(after);
      CHECK_EQ(saved.unpack(tensor.name).codes.values, expected);
      const Floats value = {saved.values(tensor.name).values[flat]};
      CHECK_EQ(bits_with_one_nan({static_cast<float>(change.new_value)}), bits_with_one_nan(value));
      CHECK_EQ(bits_with_one_nan({saved.explain_decode(tensor.name, index).value}),
               bits_with_one_nan(value));
      // An archive's checksums change too.
      if (!it.path.ends_with(".pt")) {
        REQUIRE_EQ(after.size(), before.size());
        int bits = 0;
        for (std::size_t byte = 0; byte < after.size(); ++byte) {
          bits += __builtin_popcount(static_cast<std::uint8_t>(after[byte] ^ before[byte]));
        }
        CHECK_EQ(bits, 1);
      }
      model.set_code(tensor.name, index, change.old_code);
      CHECK(model.save() == before);
    }
  });
}

TEST_CASE("a file that is cut short keeps the tensors that it still holds") {
  for (const char* path : {"low_bit/types.gguf", "low_bit/compressed_tensors.safetensors"}) {
    const Checkpoint checkpoint(path);
    const std::string whole = checkpoint.open().save();
    const Model model = open_model(whole.substr(0, whole.size() - 300));
    std::size_t kept = 0;
    for (const std::string& name : checkpoint.names("values/")) {
      if (error_of([&] { checkpoint.check_values(name, model.values(name)); }) == "no error") {
        ++kept;
      }
    }
    CHECK_GT(kept, 0);
    CHECK_LT(kept, checkpoint.names("values/").size());
    const std::vector<std::string>& notes = model.description().notes;
    CHECK(std::any_of(notes.begin(), notes.end(), [](const std::string& note) {
      return note.find("cut short") != std::string::npos;
    }));
  }
}

TEST_CASE("of a file in slices, only what is asked for is read") {
  const Checkpoint checkpoint("low_bit/types.gguf");
  const std::string start = checkpoint.open().save();
  std::uint64_t taken = 0;
  const Model model = open_model_in_slices(
      {std::uint64_t{5} << 30U, [&](std::uint64_t offset, std::span<char> slice) {
         taken += slice.size();
         std::fill(slice.begin(), slice.end(), '\0');
         if (offset < start.size()) {
           start.copy(slice.data(), slice.size(), static_cast<std::size_t>(offset));
         }
       }});
  checkpoint.check_values("q4_k.weight", model.values("q4_k.weight"));
  CHECK_LT(taken, 10'000'000);
}

TEST_CASE("a PT2E model runs to PyTorch's codes") {
  for_each_checkpoint("pt2e", [](const Checkpoint& it) {
    const Model model = it.open();
    const Tensor<float> input = it.truth.values("input");
    const Recording run = model.session().record(std::vector{AnyTensor{input.shape, input.values}});
    CHECK_EQ(run.result().like, "pytorch-decomposed");
    // Tracing drops the names of nodes and buffers.
    for (const std::string& name : it.names(it.path.ends_with(".pt2") ? "values/" : "none")) {
      it.check_values(name, model.values(name));
    }
    for (const std::string& name : it.names(it.path.ends_with(".pt2") ? "codes/" : "none")) {
      INFO(name);
      CHECK(run.tensor(name).elements == it.truth.stored("codes/" + name).elements);
    }
    const Floats expected = it.truth.values("output").values;
    const AnyTensor& output = run.result().outputs.at(0);
    REQUIRE_EQ(output.size(), expected.size());
    // These two end in a float sum, whose order is the CPU's.
    const double room = it.has("dynamic") || it.has("x86") ? 1e-6 : 0;
    for (std::size_t flat = 0; flat < expected.size(); ++flat) {
      CHECK_LE(std::abs(output[flat] - expected[flat]), room);
    }
  });
}

}  // namespace
}  // namespace zeropoint::test
