#include "../reading.hpp"

namespace zeropoint::testing {
namespace {

TEST_CASE("text: a memory image is read in the radix that it states") {
  check_reads(
      "; a comment\nMemory_Initialization_Radix = 16;\nmemory_initialization_vector=\n10,\n7f "
      "35;\n",
      {3}, {16, 127, 53});
  check_reads("radix=2;\ncoefdata=101, 11;", {2}, {5, 3});
  check_reads("radix=10;\ncoefdata=-5, 11;", {2}, {-5, 11});
  check_reads("@10\nff 1_0 // two words\n@12\n20\n", {3}, {255, 16, 32});
  check_reads("// for $readmemh\n10\n20\n", {2}, {16, 32});
  check_refuses("@0\nff\n@5\n20\n", "\"@5\" leaves a gap");
  check_refuses("@0\nff\nxx\n", "\"xx\" is no word");
  check_refuses("ff\nfe\n10\n20\n", "--radix 16");
  check_reads("face\n10\n20\n", {2, 1}, {10, 20});
  check_reads("1e3\n2e3\n", {2, 1}, {1000, 2000});
}

TEST_CASE("text: xxd's output and a macro are read, and a conditional is refused") {
  check_reads("unsigned char w[] = {\n  0x01, 0xff\n};\nunsigned int w_len = 2;\n", {2}, {1, 255});
  check_refuses("unsigned char w[] = {0x01};\nunsigned int w_len = 2;\n", "the stated length is 2");
  check_reads("#pragma once\n#define N 3\n#define W {1, -2, 3}\n", {3}, {1, -2, 3});
  check_reads("#define W { \\\n  1, -2, \\\n  3}\n", {3}, {1, -2, 3});
  check_reads("#define SHAPE {1, 2}\nint w[] = {7, 8};", {2}, {7, 8});
  check_refuses("int b[] = {\n#if A\n4,\n#else\n6,\n#endif\n};", "#if decides");
}

TEST_CASE("text: MATLAB's blocks of columns and its common factor are read") {
  check_reads("A =\n\n  Columns 1 through 2\n\n  1  2\n  4  5\n\n  Column 3\n\n  3\n  6\n", {2, 3},
              {1, 2, 3, 4, 5, 6});
  check_reads("A =\n\n   1.0e-03 *\n\n  1.1000  -2.0000\n", {1, 2}, {0.0011, -0.002});
  check_refuses("Columns 1 through 2\n1 2\nColumns 5 through 6\n5 6\n", "a part may be missing");
}

TEST_CASE("text: a typed number may be a fraction or a power") {
  check_reads("1/255", {}, {1.0 / 255});
  check_reads("1 / 2**7", {}, {0.0078125});
  check_reads("-2^-7, 2^(3)", {2}, {-0.0078125, 8});
  check_reads("[1/4, 3]", {2}, {0.25, 3});
  check_refuses("{1/4}", "another value in C");
  check_refuses("1\n3/4\n", "is not a number");
  check_refuses("1/0", "is not a number");
}

TEST_CASE("text: an empty row may follow a title, and a shape may have points") {
  check_reads("Layer report\n\"\"\n0.5\n2\n", {2, 1}, {0.5, 2});
  check_refuses("weight\n\"\"\n0.5\n2\n", "this cell is empty");
  check_reads(R"({"shape": [2.0, 1.0], "data": [1, 2]})", {2, 1}, {1, 2});
  check_reads(R"({"shape": ["2", "1"], "data": ["1", "2"]})", {2, 1}, {1, 2});
  check_notes(R"({"shape": [-1, 2], "data": [1, 2]})", "Left out the shape");
}

}  // namespace
}  // namespace zeropoint::testing
