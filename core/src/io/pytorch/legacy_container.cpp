#include "io/pytorch/legacy_container.hpp"

#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/pytorch/scalar_types.hpp"

namespace zeropoint::io::pytorch {
namespace {

constexpr std::int64_t legacy_version = 1001;
constexpr std::size_t count_bytes = 8;

bool holds(std::string_view bytes, std::string_view part) {
  return bytes.find(part) != std::string_view::npos;
}

}  // namespace

bool is_legacy(std::string_view file) {
  // The first pickle is one magic number: binary from protocol 2 on, and decimal before.
  return (file.starts_with('\x80') &&
          holds(file.substr(0, 24), "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")) ||
         file.starts_with("L119547037146038801333356");
}

bool is_tar_checkpoint(std::string_view file) {
  constexpr std::size_t block = 512;
  // Its first member is "sys_info", which an extended header may precede.
  const auto is_first_member = [&](std::size_t offset) {
    return file.size() >= offset + block && file.substr(offset).starts_with("sys_info") &&
           file.substr(offset + 257).starts_with("ustar");
  };
  return is_first_member(0) || is_first_member(2 * block);
}

std::string_view skip_legacy_header(std::string_view file) {
  constexpr std::string_view name = "the header of the PyTorch file";
  const Pickle version(Pickle(file, name).rest(), name);
  if (version.root().integer != legacy_version) {
    fail("the legacy PyTorch format has version ", legacy_version, ", but this file says ",
         version.root().integer);
  }
  // The third pickle describes the machine. Storages are little-endian whatever it says.
  return Pickle(version.rest(), name).rest();
}

std::map<std::string_view, std::size_t> add_legacy_storages(std::string_view file,
                                                            const Pickle& pickle,
                                                            PlainContainer& container) {
  std::map<std::string_view, const ScalarType*> types;
  for (const Node& node : pickle.nodes()) {
    if (node.kind == Node::Kind::persistent && node.argument(0).text == "storage") {
      types.emplace(node.argument(2).text.substr(0, max_name_bytes), type_of_storage(node));
    }
  }
  const Pickle keys(pickle.rest(), "the list of storages");
  std::uint64_t offset = file.size() - keys.rest().size();
  std::map<std::string_view, std::size_t> storages;
  for (const Node* key : keys.root().items) {
    const std::string name = concat("storage ", quote(key->text.substr(0, max_name_bytes)));
    const auto type = types.find(key->text);
    if (type == types.end() || type->second == nullptr) {
      fail(name, " has no known type, so the storages after it cannot be found");
    }
    const std::uint64_t count = little_endian(part_of(file, offset, count_bytes, name));
    if (count > file.size()) {
      fail("the file is cut short or damaged: ", name, " has ", count, " elements");
    }
    const auto data = part_of(file, offset + count_bytes, count * type->second->bytes, name);
    storages.emplace(key->text, container.add(data));
    offset += count_bytes + data.size();
  }
  return storages;
}

}  // namespace zeropoint::io::pytorch
