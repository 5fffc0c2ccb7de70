// Odd and hostile pickles. What PyTorch writes is in the fixtures.

#include <random>

#include "pickle_bytes.hpp"

namespace zeropoint::test::pickle {
namespace {

Names names_in(const std::string& root) { return tensor_names(open_model(saved(root))); }

TEST_CASE("a pickle that would run a command is only read") {
  const std::string command = call("os", "system", text("exit 1") + tensor());
  const Model model = open_model(saved(dict(text("it") + command)));
  CHECK_EQ(tensor_names(model), Names{"it.1"});
  check_says(notes_of(model), "os.system");
}

TEST_CASE("tensors are found however a pickle makes an instance") {
  const std::string type = global("m", "C");
  const std::string pairs = dict(text("k") + tensor());
  CHECK_EQ(names_in(object("m", "C", pairs)), Names{"k"});
  CHECK_EQ(names_in(object("m", "C", tuple("N" + pairs))), Names{"k"});
  CHECK_EQ(names_in(type + ")" + pairs + "\x92"), Names{"0.k"});
  CHECK_EQ(names_in("(" + tensor() + "im\nC\n"), Names{"0"});
  CHECK_EQ(names_in("(" + type + tensor() + "o"), Names{"0"});
  CHECK_EQ(names_in(text("m") + text("C") + "\x93" + tensor() + "\x85R"), Names{"0"});
  CHECK_EQ(names_in("\x82\x07" + tensor() + "\x85R"), Names{"0"});
  CHECK_EQ(names_in(call("m", "C", "") + "N" + "a" + tensor() + "a"), Names{"1"});
  CHECK_EQ(names_in("\x8f(" + tensor() + "\x90"), Names{"0"});
  CHECK_EQ(names_in(call("collections", "OrderedDict", tuple(tuple(text("k") + tensor())))),
           Names{"k"});
}

TEST_CASE("a pickle's keys may be of any type") {
  CHECK_EQ(names_in(dict("J\xfe\xff\xff\xff" + tensor() + "L12L\n" + tensor() + real("0.5") +
                         tensor() + "U\1u" + tensor() + text("\xff") + tensor())),
           Names{"-2", "12", "2", "u", "\\xff"});
}

TEST_CASE("values that hold no tensor are passed over") {
  const std::string others = "\x95" + little_endian_bytes(0, 8) + "C\1b" + "\x96" +
                             little_endian_bytes(1, 8) + "b" + "\x97\x98" + "\x8b" +
                             little_endian_bytes(9, 4) + "123456789" + "S'a'\nVb\nI01\n" + "(N1" +
                             "N20" + "Np7\ng7\n" + "(\x91";
  CHECK_EQ(names_in(dict(text("other") + tuple(others) + text("k") + tensor())), Names{"k"});
}

TEST_CASE("cycles and sharing in a pickle cost nothing") {
  CHECK_EQ(names_in("]" + put(0) + "(" + get(0) + tensor() + "e"), Names{"1"});
  CHECK_EQ(names_in(global("torch._utils", "_rebuild_parameter") + "]" + put(0) + "R" + put(1) +
                    get(0) + get(1) + "a0"),
           Names{});

  const std::string constants = whole(tuple("N" + std::string(200'000, '2')));
  CHECK_EQ(error_in(archive({{"data.pkl", whole("N")}, {"constants.pkl", constants}})), "no error");

  // Each level holds the one below twice: 2^60 paths lead to the tensor.
  const Model doubled = open_model(saved(tensor() + repeat("2\x86", 60)));
  CHECK_EQ(doubled.description().tensors.size(), 2);
  check_says(notes_of(doubled), "holds twice");
}

TEST_CASE("a pickle is held to the limits") {
  CHECK_EQ(error_in(saved(tensor() + repeat("\x85", 128))), "no error");
  check_says(error_in(saved(tensor() + repeat("\x85", 100'000))), "deeper than the limit of 128");
  check_says(error_in(legacy("N" + std::string(4'000'000, '2'))), "limit of 4000000 values");
  check_says(error_in(saved("N" + put(0xFFFFFFFF))), "memo entry 4294967295 is beyond the limit");
  check_says(error_in(saved(dict(text(repeat("k", 5000)) + tensor()))), "limit of 4096 bytes");
  const std::string mentions = tuple(")\x85" + put(0) + repeat(get(0), 30'000));
  check_says(error_in(saved(dict(text(repeat("k", 4000)) + mentions))),
             "names in the pickle add up");
}

TEST_CASE("a damaged pickle says what is wrong, and where") {
  CHECK_EQ(error_in(saved("\xff")), "data.pkl is damaged at byte 2: 255 is no pickle opcode");
  check_says(error_in(saved("")), "more values than the stack holds");
  check_says(error_in(saved("N(\x85")), "more values than the stack holds");
  check_says(error_in(saved("Nt")), "needs a mark");
  check_says(error_in(saved(get(3))), "memo entry 3 was never stored");
  check_says(error_in(saved("}(Nu")), "a key has no value");
  check_says(error_in(saved("NNa")), "no list");
  check_says(error_in(saved("]NNs")), "no mapping");
  check_says(error_in(saved("(o")), "has no class");
  check_says(error_in(saved("\x80\x06")), "protocol 6 is unknown");
  check_says(error_in(saved("\x8d" + little_endian_bytes(~std::uint64_t{0}, 8))),
             "data.pkl is cut short");
  check_says(error_in(saved("ctorch")), "has no end");
}

TEST_CASE("a pickle with random bytes changed opens or is refused") {
  const std::string root =
      dict(text("fc._packed_params._packed_params") + tuple(quantized() + "N") + text("it") +
           object("m", "C", dict(text("k") + tensor())));
  std::mt19937 random(5);
  int opened = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = root;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    opened += error_in(legacy(damaged)) == "no error" ? 1 : 0;
  }
  CHECK_GT(opened, 0);
  CHECK_LT(opened, 2000);
}

}  // namespace
}  // namespace zeropoint::test::pickle
