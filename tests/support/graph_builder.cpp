#include "support/graph_builder.hpp"

#include <cmath>
#include <utility>

namespace zeropoint::test {

std::string GraphBuilder::add(GraphValue value) {
  value.name = "v" + std::to_string(graph_.values.size());
  return graph_.values.emplace_back(std::move(value)).name;
}

GraphValue GraphBuilder::activation(double gain) {
  if (dtype_ == "float32") {
    return {.dtype = dtype_};
  }
  const double scale = gain * random_.uniform(0.02F, 0.09F);
  return {.dtype = dtype_,
          .scale = static_cast<float>(has_round_scales ? std::exp2(std::round(std::log2(scale)))
                                                       : scale),
          .zero_point = random_.between(40, 215) - (dtype_ == "int8" ? 128 : 0)};
}

AnyTensor GraphBuilder::random_tensor(const std::string& dtype, const Shape& shape, Codes codes) {
  if (dtype == "float32") {
    Floats values(element_count(shape));
    std::generate(values.begin(), values.end(), [&] { return 2 * random_.gaussian(); });
    return {shape, values};
  }
  codes = codes.empty() ? random_.codes(parse_dtype(dtype), element_count(shape)) : codes;
  return dtype == "int8" ? AnyTensor{shape, std::vector<std::int8_t>(codes.begin(), codes.end())}
                         : AnyTensor{shape, std::vector<std::uint8_t>(codes.begin(), codes.end())};
}

std::string GraphBuilder::input(const Shape& shape, const Codes& codes) {
  GraphValue value = activation(1);
  value.shape = shape;
  inputs.push_back(random_tensor(dtype_, shape, codes));
  return graph_.inputs.emplace_back(add(value));
}

std::string GraphBuilder::weight(const Shape& shape) {
  AnyTensor tensor = random_tensor(dtype_ == "float32" ? dtype_ : "int8", shape);
  if (dtype_ != "float32") {
    const std::size_t depth = element_count(shape) / shape[0];
    tensor.params =
        Params({.dtype = DType::int8, .scale = 0.005 / std::sqrt(static_cast<double>(depth))});
  }
  return constant(std::move(tensor));
}

std::string GraphBuilder::constant(AnyTensor tensor) {
  const GraphValue value{
      .dtype = std::string(tensor.dtype()), .shape = tensor.shape, .tensor = constants_.size()};
  constants_.push_back(std::move(tensor));
  return add(value);
}

std::string GraphBuilder::add_node(GraphValue output, std::string op,
                                   std::vector<std::string> operands, Attributes attributes) {
  std::string name = add(std::move(output));
  for (const std::string& operand : operands) {
    std::erase(graph_.outputs, operand);
  }
  graph_.outputs.push_back(name);
  graph_.nodes.push_back(
      {op + "_" + name, std::move(op), std::move(operands), {name}, std::move(attributes)});
  return name;
}

std::string GraphBuilder::node(std::string op, std::vector<std::string> operands,
                               Attributes attributes, double gain) {
  return add_node(activation(gain), std::move(op), std::move(operands), std::move(attributes));
}

std::string GraphBuilder::alike(std::string op, std::vector<std::string> operands,
                                Attributes attributes) {
  GraphValue first = graph_.values[std::stoul(operands[0].substr(1))];
  return add_node(std::move(first), std::move(op), std::move(operands), std::move(attributes));
}

std::string GraphBuilder::plain(const std::string& dtype, std::string op,
                                std::vector<std::string> operands, Attributes attributes) {
  return add_node({.dtype = dtype}, std::move(op), std::move(operands), std::move(attributes));
}

Session GraphBuilder::session(const SessionOptions& options) const {
  return {graph_, [&](std::size_t position) { return constants_[position]; }, options};
}

GraphBuilder image_network(Random& random, const std::string& dtype, std::size_t channels,
                           std::size_t side) {
  using List = std::vector<std::int64_t>;
  const auto image = [](Attributes attributes = {}) {
    attributes["layout"] = "nchw";
    return attributes;
  };
  const Attributes padded = image({{"explicit_padding", List{1}}});
  const Attributes pool =
      image({{"kernel_size", List{3}}, {"stride", List{2}}, {"explicit_padding", List{1}}});
  GraphBuilder net(random, dtype);
  const std::string stem = net.node(
      "conv2d", {net.input({2, 3, side, side + 1}), net.weight({channels, 3, 3, 3})}, padded);
  const std::string dense = net.node(
      "conv2d", {net.alike("relu", {stem}), net.weight({channels, channels, 3, 3})}, padded);
  const std::string sum = net.node("add", {dense, stem});
  const std::string depthwise =
      net.node("conv2d", {net.node("hard_swish", {sum}), net.weight({channels, 1, 3, 3})}, padded);
  const std::string gate =
      net.node("hard_sigmoid", {net.alike("adaptive_average_pool", {depthwise}, image())}, {}, 0.1);
  const std::string gated = net.node("mul", {gate, depthwise});
  const std::string joined = net.node(
      "concat", {net.alike("max_pool", {gated}, pool), net.alike("average_pool", {sum}, pool)},
      {{"axis", 1.0}});
  const std::string wider = net.alike("pad", {joined}, {{"pads", List{0, 0, 1, 0, 0, 2, 1, 1}}});
  net.alike("concat", {wider, wider}, {{"axis", 2.0}});
  net.node("add", {wider, net.alike("slice", {wider},
                                    {{"begin", List{0, 0, 0, 0}}, {"size", List{1, -1, -1, 1}}})});
  net.alike("transpose",
            {net.node("conv2d", {joined, net.weight({5, 2 * channels, 1, 1})}, image())},
            {{"axes", List{0, 2, 3, 1}}});
  net.node("linear", {net.alike("flatten", {net.alike("adaptive_average_pool", {joined}, image())}),
                      net.weight({7, 2 * channels})});
  return net;
}

void check_against_formulas(const GraphBuilder& graph, SessionOptions options) {
  const int threads = std::exchange(options.threads, 1);
  options.kernel = "scalar";
  const Recording reference = graph.session(options).record(graph.inputs);
  const auto check = [](const std::vector<AnyTensor>& got, const std::vector<AnyTensor>& expected) {
    REQUIRE_EQ(got.size(), expected.size());
    for (std::size_t position = 0; position < got.size(); ++position) {
      INFO(expected[position].name);
      if (const auto* const floats = std::get_if<Floats>(&expected[position].elements)) {
        REQUIRE_EQ(bits_of(std::get<Floats>(got[position].elements)), bits_of(*floats));
      } else {
        REQUIRE(bool(got[position].elements == expected[position].elements));
      }
    }
  };
  options.threads = threads;
  for (const std::string_view kernel : available_kernels()) {
    options.kernel = kernel;
    CAPTURE(options.kernel);
    if (kernel != "scalar") {
      Session session = graph.session(options);
      check(session.record(graph.inputs).dump(), reference.dump());
      check(session.run(graph.inputs).outputs, reference.result().outputs);
    }
  }
}

}  // namespace zeropoint::test
