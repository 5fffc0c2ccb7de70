#include <random>
#include <string>

#include "io/reading.hpp"

namespace zeropoint::testing {
namespace {

std::string to_utf16(std::string_view ascii, bool big_endian) {
  std::string bytes;
  for (const char c : ascii) {
    bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  }
  return bytes;
}

}  // namespace

TEST_CASE("tables: the lines decide the rank") {
  check_reads("-1.5", {}, {-1.5});
  check_reads("1, 2, 3\n", {3}, {1, 2, 3});
  check_reads("1\n2\n", {2, 1}, {1, 2});
  check_reads("Title\n\"\"\nw\n1\n2\n", {2, 1}, {1, 2});
  check_reads("1 2\n3 4", {2, 2}, {1, 2, 3, 4});
  CHECK(read_tensor("1,2,3\n4,5,6\n\n").notes.empty());
}

TEST_CASE("tables: every everyday form gives the same matrix") {
  for (const char* text : {
           "1,-2.5\r\n3,4\r\n",
           "1,-2.5\r3,4\r",
           "\xEF\xBB\xBF 1,-2.5\n3,4",
           "1\t-2.5\n3\t4\n",
           "1,\t-2.5,\n3,\t4,\n",
           "  1  −2.5\n  3 \u00A0 4",
           "1;-2,5\n3;4",
           "1\t-2,5\n3\t4",
           "\"1\",\"-2,5\"\n\"3\",\"4\"",
           "sep=;\n1;-2.5\n3;4",
           "a,b\n1,-2.5\n3,4",
           "Gr\xF6\xDF_1;x [mV]\n1;-2,5\n3;4",
           "w[0],w[1]\n1,-2.5\n3,4",
           "Weights; layer 1\n\na,b\n1,-2.5\n,\n3,4\n,\n",
           "Layer 1 weights\n1 -2.5\n3 4",
           "# saved by savetxt\n1.0e+00 -2.5e+00\n3.0e+00 4.0e+00",
           ",,,\n,1,-2.5,\n,3,4,",
           ",a,b\n0,1,-2.5\n1,3,4",
           ",0,1\n0,1,-2.5\n1,3,4",
           "index,a,b\n7,1,-2.5\n9,3,4",
           "\"a\",\"b\"\n\"1\",1,-2.5\n\"2\",3,4",
           "name,a,b\nfirst,1,-2.5\nsecond,3,4",
           "   0    1\n0  1 -2.5\n1  3  4.0",
           "| a | b |\n|---|---|\n| 1 | -2.5 |\n| 3 | 4 |",
       }) {
    check_reads(text, {2, 2}, {1, -2.5, 3, 4});
  }
}

TEST_CASE("tables: UTF-16 in either byte order, with a mark or without") {
  check_reads("\xFF\xFE" + to_utf16("1\t2\r\n", false), {2}, {1, 2});
  check_reads("\xFE\xFF" + to_utf16("1\t2\r\n", true), {2}, {1, 2});
  check_reads(to_utf16("[1, 2]", false), {2}, {1, 2});
  check_refuses(to_utf16("1,2", false) + "3", "cut short");
}

TEST_CASE("tables: a heading may hold Latin-1, an emoji or half of one") {
  check_notes("Gr\xF6\xDF\x65,\xB5\n1,2", "\"Größe,µ\"");
  check_reads("1\xA0-2", {2}, {1, -2});
  check_notes("😀,b\n1,2", "\"😀,b\"");
  check_reads("\xFF\xFE\x3D\xD8" + to_utf16(",b\n1,2", false), {2}, {1, 2});
  check_reads("\xFF\xFE\x12\x22" + to_utf16("1,2", false), {2}, {-1, 2});
}

TEST_CASE("tables: whatever is skipped or assumed is reported") {
  check_notes("Title\na,b\n1,2", "Skipped line 2 as a heading: \"a,b\".");
  check_notes("1,2\n\n3,4", "Skipped 1 empty row on line 2.");
  check_notes(",a\n0,5\n1,6", "as an index");
  check_notes("1,5;2", "decimal marks");
  check_notes("0,1,2\n5,6,7", "Read the first row as data");
  check_notes("0,5\n1,6\n2,7", "Read the first column as data");
}

TEST_CASE("tables: a typo in the first row is not a header") {
  check_refuses("1,2x\n3,4", "line 1, column 3: \"2x\" is not a number");
  check_refuses("x,2\n3,4", "line 1, column 1: \"x\" is not a number");
  check_refuses("x,y,2\n3,4,5", "line 1, column 1: \"x\" is not a number");
  check_refuses("O.5\n1.5", "line 1, column 1: \"O.5\" is not a number");
  check_refuses("w\nabout 0.5\n1.5", "line 2, column 1");
  check_refuses("1.2.3\n4", "line 1, column 1");
  check_refuses("#N/A\n4", "line 1, column 1");
  check_refuses("NA,NA\n3,4", "line 1, column 1");
  check_refuses("x,1,2", "line 1, column 1");
}

TEST_CASE("tables: mistakes are named with their place") {
  check_refuses("1,2\n3", "line 2, column 1: this row has 1 value but the first has 2 values");
  check_refuses("1\n2,3", "line 2, column 1: this row has 2 values");
  check_refuses("1\n\"\"\n3", "line 2, column 2: this cell is empty");
  check_refuses("1,,3", "line 1, column 3: this cell is empty");
  check_refuses("1\t2\n\t4", "line 2, column 1: this cell is empty");
  check_refuses("1\t2\n3\t", "line 2, column 3: this cell is empty");
  check_refuses("a,b,c\n1,2,\n3,4,", "line 2, column 5: this cell is empty");
  check_refuses("1,2\na,b\n3,4", "line 2, column 1: \"a\" is not a number");
  check_refuses("1 2\n... ...\n3 4", "line 2, column 1: \"...\" stands for values");
  check_refuses("name,a\nx,1\ny,2\nTotal,3", "line 4, column 1");
  check_refuses(" \n", "holds no numbers");
  check_refuses("\x01\x02\x03", "neither text nor a .npy file");
  check_refuses("PK\x03\x04", "ZIP archive");
}

TEST_CASE("tables: what is ambiguous is refused") {
  check_refuses("1,234\t5", "\"1,234\" is ambiguous");
  check_refuses("1.234;5", "\"1.234\" is ambiguous");
  check_refuses("1,5;2.5", "use one decimal mark");
  check_refuses("0,05\n1,25", "\"05\" is ambiguous");
  check_refuses("weight\n0,5\n1,25", "\"0,5\" is ambiguous");
  check_refuses("1 000", "\"000\" is ambiguous");
  check_reads("1,234\t0,5", {2}, {1.234, 0.5});
}

TEST_CASE("text: any mixture of pieces gives a whole tensor or an Error") {
  const std::vector<std::string> pieces = {
      "1", "0", "-2.5", "a", " ", "\t", "\n", ",",  ";",  "|",       "[",      "]",    "{",
      "}", "(", ")",    ":", "=", "\"", "#",  "/*", "\\", "tensor(", "shape=", "\xE2", "sep="};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random() % 12; count > 0; --count) {
      text += pieces[random() % pieces.size()];
    }
    INFO(text);
    try {
      const Tensor<double> tensor = read_tensor(text).tensor;
      REQUIRE(element_count(tensor.shape) == tensor.values.size());
    } catch (const Error& error) {
      REQUIRE_FALSE(std::string_view(error.what()).empty());
    }
  }
}

}  // namespace zeropoint::testing
