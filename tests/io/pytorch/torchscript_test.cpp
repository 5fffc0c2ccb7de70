// What the walk through TorchScript's code may conclude, and code that would lead it astray.

#include <optional>
#include <random>

#include "pickle_bytes.hpp"

namespace zeropoint::test::pickle {
namespace {

/// A module with packed parameters `fc`. The body of its forward finds codes of scale 0.25 in `a`
/// and of scale 0.125 in `b`, and an unknown `flag`.
Model scripted(const std::string& body) {
  const std::string packed = object("__torch__.torch.classes.quantized", "LinearPackedParamsBase",
                                    tuple(quantized() + "N"));
  const std::string state = dict(text("fc") + packed + text("mode") + text("é"));
  const std::string code =
      "class Net(Module):\n"
      "  def forward(self: __torch__.Net,\n"
      "    x: Tensor, flag: bool=True) -> Tensor:\n"
      "    a = torch.quantize_per_tensor(x, 0.25, 3, 13)\n"
      "    b = torch.quantize_per_tensor(x, 1.25e-01, 3, 13)\n";
  return open_model(archive({{"data.pkl", whole(object("__torch__", "Net", state))},
                             {"constants.pkl", whole(")")},
                             {"code/__torch__.py", code + body}}));
}

const char* const call_on_y = "    return ops.quantized.linear(y, self.fc, 2., 7)\n";

/// The scale of the Linear's input when it is called on `y`, or 0 if that is unknown.
double scale_of_y(const std::string& body) {
  const Model model = scripted(body + call_on_y);
  CHECK_EQ(notes_of(model), "");
  CHECK_EQ(model.layer("fc").output.scale, 2.0);
  return model.layer("fc").input.scale.value_or(0);
}

std::string branch(const std::string& condition, const std::string& one, const std::string& other) {
  return "    if " + condition + ":\n      " + one + "\n    else:\n      " + other + "\n";
}

TEST_CASE("TorchScript: parameters flow through what keeps them, and nothing else") {
  CHECK_EQ(scale_of_y("    y = torch.relu_(torch.flatten(a, 1))\n"), 0.25);
  CHECK_EQ(scale_of_y("    y = torch.slice(a, 0, 0, 9223372036854775807)\n"), 0.25);
  CHECK_EQ(scale_of_y("    z, y, = (a, b)\n"), 0.125);
  CHECK_EQ(scale_of_y("    y : Optional[Tensor] = [a, b][-1]\n"), 0.125);
  CHECK_EQ(scale_of_y("    y = x\n"), 0);
  CHECK_EQ(scale_of_y("    y = torch.novel(a)\n"), 0);
  CHECK_EQ(scale_of_y("    y = torch.dropout(a, 0.5, flag)\n"), 0);
  CHECK_EQ(scale_of_y("    y = ops.quantized.add(a, 1.5)\n"), 0);
  CHECK(scripted(std::string("    y = torch.sigmoid(a)\n") + call_on_y).layer("fc").input.is_fixed);
}

TEST_CASE("TorchScript: a change in place is seen under every name") {
  CHECK_EQ(scale_of_y("    y = torch.view(a, [-1])\n    _0 = torch.copy_(a, b)\n"), 0);
  CHECK_EQ(scale_of_y("    l = [a]\n    torch.insert(l, 0, b)\n    y = l[0]\n"), 0);
  CHECK_EQ(scale_of_y("    self.mode = x\n" +
                      branch("torch.eq(self.mode, \"\\303\\251\")", "y = a", "y = b")),
           0);
}

TEST_CASE("TorchScript: of two ways, only what they agree on is known") {
  CHECK_EQ(scale_of_y(branch("flag", "y = a", "y = b")), 0);
  CHECK_EQ(scale_of_y(branch("flag", "y = a", "y = torch.relu(a)")), 0.25);
  CHECK_EQ(scale_of_y("    y = b\n" + branch("flag", "y = a", "pass")), 0);
  CHECK_EQ(scale_of_y("    y = b\n" + branch("flag", "ops.prim.RaiseException(\")\")", "y = a")),
           0.25);
  CHECK_EQ(scale_of_y(branch("torch.ne(self.mode, \"\\303\\251\")", "y = a", "y = b")), 0.125);
}

TEST_CASE("TorchScript: a loop keeps only what every round agrees on") {
  const std::string loop = "    y = a\n    z = a\n    for i in range(9):\n";
  CHECK_EQ(scale_of_y(loop + "      y = torch.relu(y)\n"), 0.25);
  CHECK_EQ(scale_of_y(loop + "      y, z = z, b\n"), 0);
  CHECK_EQ(scale_of_y("    y = a\n    while True:\n      y = torch.sigmoid(y)\n"), 0);
  CHECK_EQ(scale_of_y("    y = a\n    _0 = ops.quantized.linear(b, self.fc, 2., 7)\n"), 0);
}

TEST_CASE("TorchScript: the operator says what is fused, and whether the range is reduced") {
  const auto layer = [](const std::string& call) {
    return scripted("    return ops.quantized." + call + "\n").layer("fc");
  };
  CHECK_EQ(layer("linear_relu(a, self.fc, 2., 7)").clamp.value_or(OutputClamp{}).min, 0);
  CHECK_EQ(layer("linear_tanh(a, self.fc, 2., 7)").obstacle, "it has \"tanh\" fused into it");
  CHECK_EQ(layer("linear_dynamic(x, self.fc)").form, LayerForm::dynamic);
  CHECK_EQ(layer("linear_dynamic(x, self.fc)").reduce_range, false);
  CHECK_EQ(layer("linear_relu_dynamic(x, self.fc, reduce_range=True)").reduce_range, true);
  CHECK_FALSE(layer("linear_dynamic(x, self.fc, flag)").reduce_range.has_value());
}

TEST_CASE("TorchScript: code that cannot be followed costs a note, and not the file") {
  const auto check_note = [](const std::string& body, const std::string& part) {
    const Model model = scripted(body);
    check_says(notes_of(model), part);
    CHECK_EQ(model.codes("fc.weight").to_vector(), Codes{1, 2, 3, 4});
    CHECK_FALSE(model.layer("fc").output.scale.has_value());
  };
  check_note("    return x\n", "No call was found");
  check_note("    y = a @ b\n", "y = a @ b");
  check_note("    y = \"open\n", "is not understood");
  check_note("    return (self).forward(x, )\n", "nests calls deeper");
  check_note("    return " + repeat("(", 10'000) + "\n", "nests expressions deeper");
  check_note("    return x" + repeat(".y", 10'000) + "\n", "nests calls deeper");

  // Each method calls the next twice.
  std::string doubling = "    (self).m0()\n";
  for (int level = 0; level < 40; ++level) {
    doubling += "  def m" + std::to_string(level) + "(self: Net) -> NoneType:\n";
    doubling += repeat("    (self).m" + std::to_string(level + 1) + "()\n", 2);
  }
  check_note(doubling, "steps");
}

TEST_CASE("TorchScript: code with random bytes changed always opens") {
  const std::string body =
      branch("flag", "y, z = [a, {\"k\": b}]", "y = torch.cat([a, b], dim=1)") +
      "    for i in range(2):\n      y = (self).fc[0](y, )\n" + call_on_y;
  const std::string marks = "()[]{}\"\\,.:= \n-1a";
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::string damaged = body;
    damaged[random() % damaged.size()] = marks[random() % marks.size()];
    CAPTURE(damaged);
    CHECK_EQ(tensor_names(scripted(damaged)), Names{"fc.weight"});
  }
}

}  // namespace
}  // namespace zeropoint::test::pickle
