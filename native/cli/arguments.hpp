#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <zeropoint/dtype.hpp>
#include <zeropoint/tensor.hpp>
#include <zeropoint/tensor_files.hpp>

namespace zeropoint::cli {

/// The arguments of one command, read as what they stand for. Errors name the argument.
class Arguments {
 public:
  /// One word, and the option or positional argument that it was given for.
  struct Given {
    std::string name;
    std::string word;
  };
  /// In the order of the command line.
  using Values = std::vector<Given>;
  /// Takes a remark for the user, such as that a header was skipped.
  using NoteSink = std::function<void(const std::string&)>;

  Arguments(Values values, NoteSink note);

  bool has(std::string_view name) const { return words_.contains(name); }

  /// What was assumed before any note could be taken.
  const std::vector<std::string>& remarks() const { return remarks_; }

  /// What was given for any of `names`.
  Values in_order(std::initializer_list<std::string_view> names) const;

  /// Every option that was given.
  const Values& all() const { return values_; }
  /// Throws if one of `names` was given. `reason` completes a sentence that starts with the name.
  void refuse(std::initializer_list<std::string_view> names, std::string_view reason) const;

  /// Every word of an argument that was given.
  const std::vector<std::string>& words(std::string_view name) const;
  const std::string& text(std::string_view name) const { return words(name).front(); }

  /// Stands in for an option that was not given.
  void supply(std::string_view name, std::string word) {
    words_[std::string(name)] = {std::move(word)};
  }

  /// Reads a file, standard input or literal text.
  Tensor<double> tensor(std::string_view name);
  Tensor<double> tensor(std::string_view name, const std::string& word) {
    return parse(name, word).tensor;
  }

  /// The same with what else its text said.
  ParsedTensor parse(std::string_view name, const std::string& word,
                     const ReadOptions& options = {});

  /// Reads it ahead of tensor(), which then gives what this has become.
  ParsedTensor& parsed(std::string_view name, const ReadOptions& options = {});

  /// One row or column of numbers; `fallback` if the option was not given.
  std::vector<double> list(std::string_view name, std::vector<double> fallback = {});
  std::optional<double> number(std::string_view name);
  /// A whole number within the range of int32.
  std::optional<int> integer(std::string_view name);
  /// Whole numbers that are not negative.
  std::vector<std::size_t> sizes(std::string_view name);
  DType dtype(std::string_view name, DType fallback) const;

 private:
  /// Spreads a scale that was pasted with its zero point over the options for them.
  void adopt_stated_params(const std::string& name, const std::string& word);
  std::string read_standard_input_once();

  Values values_;
  std::map<std::string, std::vector<std::string>, std::less<>> words_;
  std::map<std::string, ParsedTensor, std::less<>> read_ahead_;
  std::vector<std::string> remarks_;
  NoteSink note_;
  bool standard_input_taken_ = false;
};

}  // namespace zeropoint::cli
