#include "arguments.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor_files.hpp>

#include "io/files.hpp"
#include "io/values.hpp"

namespace zeropoint::cli {
namespace {

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

/// Whether a word that names no file was still meant to, so that the error says so.
bool looks_like_path(const std::string& word) {
  if (word.find_first_of("[{(\n,;") != std::string::npos) {
    return false;
  }
  const std::string extension = std::filesystem::path(word).extension().string();
  const bool has_extension =
      extension.size() > 2 && std::all_of(extension.begin() + 1, extension.end(), is_letter);
  return has_extension || word.starts_with('/') || word.starts_with("./");
}

bool names_file(const std::string& word) {
  // A stray file called "1" must not change what "--scale 1" means.
  if (word.find_first_not_of("0123456789+-.,eE[] ") == std::string::npos) {
    return false;
  }
  std::error_code ignored;
  return std::filesystem::exists(word, ignored) || looks_like_path(word);
}

}  // namespace

Arguments::Arguments(Values values, NoteSink note)
    : values_(std::move(values)), note_(std::move(note)) {
  for (const Given& given : values_) {
    words_[given.name].push_back(given.word);
  }
  for (const Given& given : values_) {
    if (given.name.starts_with("--") && given.name.ends_with("scale")) {
      adopt_stated_params(given.name, given.word);
    }
  }
}

void Arguments::adopt_stated_params(const std::string& name, const std::string& word) {
  const std::string prefix = name.substr(0, name.size() - std::string_view("scale").size());
  std::error_code ignored;
  constexpr std::uintmax_t kLongest = 1 << 20;
  const bool is_short_file =
      names_file(word) && std::filesystem::file_size(word, ignored) < kLongest;
  const std::string text = is_short_file ? read_file(word) : word;
  // Where there may be a scale for each channel, "(0.5, 1)" is two of them.
  if (text.starts_with('(') &&
      (has("--axis") || has("--block-size") || has(prefix + "zero-point") ||
       prefix == "--weight-" || prefix == "--b-")) {
    return;
  }
  const std::optional<StatedParams> params = naming(name, [&] { return read_stated_params(text); });
  if (!params) {
    return;
  }
  words_.erase(name);
  std::string adopted;
  const auto offer = [&](const std::string& option, const std::string& value) {
    if (!has(option)) {
      supply(option, value);
      adopted += " " + option + " " + value;
    }
  };
  offer(name, as_word(params->scale));
  offer(prefix + "zero-point", as_word(params->zero_point));
  if (params->dtype && prefix == "--") {
    offer("--dtype", std::string(name_of(*params->dtype)));
  }
  if (params->axis && prefix == "--") {
    offer("--axis", std::to_string(*params->axis));
  }
  remarks_.push_back(name + ": Took it as" + adopted + ".");
}

Arguments::Values Arguments::in_order(std::initializer_list<std::string_view> names) const {
  Values chosen = values_;
  std::erase_if(chosen, [&](const Given& given) {
    return std::find(names.begin(), names.end(), given.name) == names.end();
  });
  return chosen;
}

void Arguments::refuse(std::initializer_list<std::string_view> names,
                       std::string_view reason) const {
  for (const std::string_view name : names) {
    if (has(name)) {
      throw Error(std::string(name) + " " + std::string(reason));
    }
  }
}

const std::vector<std::string>& Arguments::words(std::string_view name) const {
  const auto found = words_.find(name);
  if (found == words_.end()) {
    throw Error(std::string(name) + " is required");
  }
  return found->second;
}

std::string Arguments::read_standard_input_once() {
  if (std::exchange(standard_input_taken_, true)) {
    throw Error("\"-\" is given twice, but standard input holds one tensor");
  }
  return read_standard_input();
}

Tensor<double> Arguments::tensor(std::string_view name) {
  Tensor<double> tensor = std::move(parsed(name).tensor);
  read_ahead_.erase(read_ahead_.find(name));
  return tensor;
}

ParsedTensor& Arguments::parsed(std::string_view name, const ReadOptions& options) {
  const auto found = read_ahead_.find(name);
  return found != read_ahead_.end()
             ? found->second
             : read_ahead_.emplace(name, parse(name, text(name), options)).first->second;
}

ParsedTensor Arguments::parse(std::string_view name, const std::string& word,
                              const ReadOptions& options) {
  std::string origin(name);
  std::string content = word;
  ReadOptions own = options;
  constexpr std::string_view kBeforeArray = ".hex:";
  std::error_code ignored;
  if (const std::size_t at = word.find(kBeforeArray);
      at != std::string::npos && !std::filesystem::exists(word, ignored)) {
    origin = word.substr(0, at + kBeforeArray.size() - 1);
    content = read_file(origin);
    own.array = word.substr(origin.size() + 1);
  } else if (word == "-") {
    origin = "standard input";
    content = read_standard_input_once();
  } else if (names_file(word)) {
    origin = word;
    content = read_file(word);
  }
  if (has("--radix") && origin != name) {
    own.radix = naming("--radix",
                       [&] { return as_integer(as_number(read_tensor(text("--radix")).tensor)); });
  }
  ParsedTensor parsed = naming(origin, [&] { return read_tensor(content, own); });
  origin += ": ";
  for (const std::string& note : parsed.notes) {
    note_(origin + note);
  }
  return parsed;
}

std::vector<double> Arguments::list(std::string_view name, std::vector<double> fallback) {
  if (!has(name)) {
    return fallback;
  }
  const Tensor<double> given = tensor(name);
  return naming(name, [&] { return as_list(given); });
}

std::optional<double> Arguments::number(std::string_view name) {
  if (!has(name)) {
    return std::nullopt;
  }
  const Tensor<double> given = tensor(name);
  return naming(name, [&] { return as_number(given); });
}

std::optional<int> Arguments::integer(std::string_view name) {
  const std::optional<double> given = number(name);
  if (!given) {
    return std::nullopt;
  }
  return naming(name, [&] { return as_integer(*given); });
}

std::vector<std::size_t> Arguments::sizes(std::string_view name) {
  const std::vector<double> given = list(name);
  return naming(name, [&] { return as_sizes(given); });
}

DType Arguments::dtype(std::string_view name, DType fallback) const {
  return has(name) ? naming(name, [&] { return parse_dtype(text(name)); }) : fallback;
}

}  // namespace zeropoint::cli
