#include <string>

#include "io/reading.hpp"

namespace zeropoint::testing {

TEST_CASE("brackets: give any rank") {
  check_reads("[5]", {1}, {5});
  check_reads("[[4, 6, 8]]", {1, 3}, {4, 6, 8});
  check_reads("[[[1], [2]], [[3], [4]]]", {2, 2, 1}, {1, 2, 3, 4});
  check_reads("[]", {0}, {});
  check_reads("[[], []]", {2, 0}, {});
}

TEST_CASE("brackets: hexadecimal is two's complement where the type is signed") {
  check_reads("const int8_t w[] = {0x7F, 0x80, 0xFF, 3};", {4}, {127, -128, -1, 3});
  check_reads("int16_t w[] = {0xFF, 0xFFFE};", {2}, {255, -2});
  check_reads("unsigned char w[] = {0x80, 0xFF};", {2}, {128, 255});
  check_reads("{(int8_t)0xFF, 0xFF}", {2}, {-1, 255});
  check_refuses("{(int8_t)200}", "column 10: code 200 is not valid");
  check_notes("q7_t w[] = {0xFF};", "as the bits of int8");
  for (const char* text : {"0xF, 0b1000, 9, 0x10", "[0xF, 0b1000, 9, 0x10]"}) {
    CHECK(read_tensor(text, {.dtype = DType::int4}).tensor.values ==
          std::vector<double>{-1, -8, 9, 16});
  }
}

TEST_CASE("brackets: a stated integer type is passed on") {
  CHECK(read_tensor("tensor([1, -2], dtype=torch.int8)").dtype == DType::int8);
  CHECK(read_tensor("array([1, 2], dtype=uint8)").dtype == DType::uint8);
  CHECK(read_tensor("typedef int8_t code; uint16_t w[] = {1};").dtype == DType::uint16);
  CHECK_FALSE(read_tensor("array([1, 2], dtype=float32)").dtype.has_value());
}

TEST_CASE("commas that may be decimal marks in turn are never misread in silence") {
  check_refuses("0,5, 1,5, 2,25", "line 1, column 1: \"0,5\" is ambiguous");
  check_refuses("[-0,5, 1,5]", "\"0,5\" is ambiguous");
  check_notes("0,5, 1, 2,25", "Read \"0,5\" as two numbers");
  check_reads("{1,2, 3,4}", {4}, {1, 2, 3, 4});
  CHECK(read_tensor("[[1,2], [3,4]]").notes.empty());
  CHECK(read_tensor("1,2,3, 4,5,6").notes.empty());
}

TEST_CASE("a Git LFS pointer is no tensor") {
  check_refuses("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS");
}

TEST_CASE("brackets: every everyday form gives the same matrix") {
  for (const char* text : {
           "[[1, -2.5], [3, 4]]",
           "[\r\n  [1, -2.5],\r\n  [3, 4],\r\n]\r\n",
           "```json\n[[1, -2.5], [3, 4]]\n```",
           "((1, -2.5), (3, 4))",
           "[[ 1.  -2.5]\n [ 3.   4. ]]",
           "[1, -2.5]\n[3, 4]\n",
           "{1, -2.5},\n{3, 4},\n",
           "array([[ 1. , -2.5],\n       [ 3. ,  4. ]], dtype=float32)",
           "w = np.array([[1, -2.5], [3, 4]], np.float32)",
           "tensor([[ 1.0000, -2.5000],\n        [ 3.0000,  4.0000]], device='cuda:0')",
           ">>> w\ntensor([[1., -2.5], [3., 4.]], grad_fn=<AddBackward0>)",
           "Out[3]: array([[1, -2.5], [3, 4]])",
           "Parameter containing:\ntensor([[1., -2.5], [3., 4.]], requires_grad=True)",
           "[tensor([1., -2.5]), tensor([3., 4.])]",
           "[[np.float32(1.0), np.float32(-2.5)], [np.float32(3.0), np.float32(4.0)]]",
           "tf.Tensor(\n[[ 1.  -2.5]\n [ 3.   4. ]], shape=(2, 2), dtype=float32)",
           "<tf.Tensor: shape=(2, 2), dtype=float32, numpy=\narray([[1, -2.5], [3, 4]])>",
           "static const float w[2][2] = {{1.0f, -2.5f}, /* next */ {3.0f, 4.0f}};  // end",
           "#include <math.h>\nfloat w[2][2] = {1, -2.5, 3, 4};",
           "std::array<std::array<float, 2>, 2> w{{{1, -2.5}, {3, 4}}};",
           "float w[][2] = {1, -2.5, 3, 4};",
           "float w[2][2] {1, -2.5, 3, 4};",
           "fc1.weight tensor([[1., -2.5],\n        [3., 4.]])",
           "fc1.weight torch.Size([2, 2]) tensor([[1., -2.5], [3., 4.]])",
           "weights [[ 1.  -2.5]\n [ 3.   4. ]]",
           R"({"name": "w", "values": [[1, -2.5], [3, 4]]})",
           R"({"shape": [2, 2], "data": [1, -2.5, 3, 4]})",
       }) {
    check_reads(text, {2, 2}, {1, -2.5, 3, 4});
  }
}

TEST_CASE("brackets: printouts of single values, booleans and empty tensors") {
  check_reads("tensor(3.5000)", {}, {3.5});
  check_reads("array([ True, False])", {2}, {1, 0});
  check_reads("tensor([], size=(0, 3))", {0, 3}, {});
  check_reads("array([], shape=(2, 0), dtype=float64)", {2, 0}, {});
}

TEST_CASE("brackets: a quantized printout gives its real values, and says so") {
  const char* const printout =
      "tensor([-1.,  0.,  1.,  2.], size=(4,), dtype=torch.quint8,\n"
      "       quantization_scheme=torch.per_tensor_affine, scale=0.1, zero_point=10)";
  check_reads(printout, {4}, {-1, 0, 1, 2});
  CHECK(read_tensor(printout).params == Params({.scale = 0.1, .zero_point = 10}));
  check_notes(printout, "rounds its values");
}

TEST_CASE("brackets: a printout per channel brings its axis, and warns of its rounded scales") {
  const std::string start =
      "tensor([[-1.,  0.],\n        [ 1.,  2.]], size=(2, 2), dtype=torch.qint8,\n"
      "       quantization_scheme=torch.per_channel_affine,\n       scale=tensor([0.1000, ";
  const std::string end = "], dtype=torch.float64),\n       zero_point=tensor([10,  0]), axis=0)";
  check_reads(start + "0.0200" + end, {2, 2}, {-1, 0, 1, 2});
  check_notes(start + "0.0200" + end, "may be off");
  CHECK(read_tensor(start + "0.0200" + end).params ==
        Params({.dtype = DType::int8, .scale = {0.1, 0.02}, .zero_point = {10, 0}, .axis = 0}));
  check_refuses(start + "0.0000" + end, "line 4, column 8: a scale was printed as 0");
  check_refuses(start + "..., 0.1" + end, "line 4, column 30");
  check_refuses("tensor([1.], scale=0.1)", "one is missing");
  check_refuses("[tensor([1.], dtype=torch.qint8, scale=0.1, zero_point=0)]", "give one alone");
}

TEST_CASE("brackets: mistakes are named with their place") {
  check_refuses("[[1, 2],\n [3]]", "line 2, column 2: this row has 1 value but the first has 2");
  check_refuses("[1, [2]]", "line 1, column 5: this row has 1 value but the first is a single");
  check_refuses("[x, 2]", "line 1, column 2: \"x\" is not a number");
  check_refuses("[1, null]", "\"null\" is not a number");
  check_refuses("[1, #N/A\n, 2]", "\"#N/A\" is not a number");
  check_refuses("[1,, 2]", "line 1, column 4: a value is missing");
  check_refuses("[[1, 2], [3, 4]", "line 1, column 1: \"[\" is never closed");
  check_refuses("[1, 2)", "\")\" does not close \"[\"");
  check_refuses("[1, 2] * 3", "\"* 3\" follows the tensor");
  check_refuses("tensor([1., 2., ..., 9.])", "line 1, column 17: \"...\" stands for values");
  check_refuses("torch.Tensor(2, 3)", "\"3\" is unexpected");
  check_refuses("torch.zeros((2, 3))", "is not a number");
}

TEST_CASE("brackets: what is ambiguous is refused") {
  check_refuses("[1,5 2,5]", "use commas throughout or spaces throughout");
  check_refuses("[1 2; 3 4]", "write rows as");
  check_refuses("{010, 2}", "may be octal");
  check_refuses("(5)", "ambiguous");
  check_refuses("int w[4] = {0};", "the stated shape is [4]");
  check_refuses(R"({"w": [1], "b": [2]})", R"(both "w" and "b" hold a list)");
}

TEST_CASE("brackets: nesting is limited") {
  const auto nest = [](std::size_t depth, const char* inner) {
    return std::string(depth, '[') + inner + std::string(depth, ']');
  };
  check_reads(nest(32, "1"), Shape(32, 1), {1});
  check_refuses(nest(33, "1"), "the limit is 32");
  check_refuses(nest(33, ""), "at most 32 axes");
  check_refuses(std::string(100'000, '['), "the limit is 32");
}

}  // namespace zeropoint::testing
