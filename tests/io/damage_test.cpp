#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <zeropoint/model.hpp>

#include "support/model_exercise.hpp"

// Every fixture, whole and damaged. Under the sanitizers, this also shows that nothing reads
// astray.

using namespace zeropoint;
using test::succeeds;

namespace {

struct Fixture {
  std::string name;
  std::string content;
};

/// Those that this build can read whole.
std::vector<Fixture> fixtures() {
  std::vector<Fixture> found;
  for (const auto& entry : std::filesystem::directory_iterator("models")) {
    if (!std::filesystem::exists(entry.path().string() + ".json")) {
      continue;
    }
    std::ostringstream content;
    content << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    try {
      open_model(content.str());
      found.push_back({entry.path().filename().string(), content.str()});
    } catch (const Error& error) {
      REQUIRE(std::string(error.what()).find("no zlib") != std::string::npos);
    }
  }
  std::sort(found.begin(), found.end(),
            [](const auto& a, const auto& b) { return a.name < b.name; });
  return found;
}

}  // namespace

TEST_CASE("a model that is cut short is refused, or has lost nothing") {
  for (const Fixture& fixture : fixtures()) {
    CAPTURE(fixture.name);
    const Model whole = open_model(fixture.content);
    const std::size_t step = fixture.content.size() / 23 + 1;
    for (std::size_t size = 0; size < fixture.content.size(); size += step) {
      CAPTURE(size);
      std::optional<Model> part;
      if (!succeeds([&] { part.emplace(open_model(fixture.content.substr(0, size))); }) || !part) {
        continue;
      }
      REQUIRE(part->description().tensors.size() == whole.description().tensors.size());
      CHECK(part->description().layers.size() == whole.description().layers.size());
    }
  }
}

TEST_CASE("a damaged model gives an Error or a result, and nothing worse") {
  std::mt19937 engine(5);
  std::size_t opened = 0;
  std::size_t refused = 0;
  for (const Fixture& fixture : fixtures()) {
    for (int round = 0; round < 40; ++round) {
      std::string content = fixture.content;
      for (int change = 0; change <= round % 3; ++change) {
        const auto byte = round % 2 == 0 ? engine() : 0xFFU;
        content[engine() % content.size()] = static_cast<char>(byte);
      }
      ++(test::exercise_model(content) ? opened : refused);
    }
  }
  CHECK(opened > 100);
  CHECK(refused > 100);
}

TEST_CASE("an edit changes one element of one tensor, in every container") {
  std::size_t edited = 0;
  for (const Fixture& fixture : fixtures()) {
    const Model original = open_model(fixture.content);
    CHECK(original.save() == fixture.content);
    for (const ModelTensor& tensor : original.description().tensors) {
      if (element_count(tensor.shape) == 0 || !succeeds([&] { original.codes(tensor.name); })) {
        continue;
      }
      CAPTURE(fixture.name);
      CAPTURE(tensor.name);
      const std::size_t flat = element_count(tensor.shape) * 2 / 3;
      QuantizedTensor expected = original.codes(tensor.name);
      const int top_bit = bits_of(expected.params().dtype()) - 1;
      expected.flip_bit(flat, top_bit);

      Model model = open_model(fixture.content);
      const Change change =
          model.flip_bit(tensor.name, unflatten_index(tensor.shape, flat), top_bit);
      const Model saved = open_model(model.save());
      CHECK(saved.codes(tensor.name).code(flat) == expected.code(flat));
      for (const ModelTensor& other : original.description().tensors) {
        const bool may_change =
            other.name == tensor.name ||
            std::count(change.shared_with.begin(), change.shared_with.end(), other.name) > 0;
        if (!may_change && succeeds([&] { original.bytes(other.name); })) {
          CHECK(saved.bytes(other.name) == original.bytes(other.name));
        }
      }
      ++edited;
    }
  }
  CHECK(edited > 30);
}
