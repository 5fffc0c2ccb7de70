#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "io/pytorch/script/syntax.hpp"

namespace zeropoint::io::pytorch::script {

/// Reads the tokens and expressions of one line, and throws where they are not as expected.
class LineParser {
 public:
  LineParser(std::string_view line, SyntaxArena& arena) : line_(line), rest_(line), arena_(arena) {}

  /// Takes a mark or a whole word, if it comes next.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  bool is_at_end();
  void expect_end();

  std::string_view name();
  Expression* expression();

  /// Expressions between commas, up to the end or a `=`. A comma makes them a list.
  const Expression* expression_list();

 private:
  [[noreturn]] void refuse() const;
  char peek();
  Expression* make(Expression expression);
  Expression* atom();
  Expression* word();
  Expression* number();
  Expression* string();
  /// Up to the closing mark. Returns whether there was a comma.
  bool read_operands(std::string_view closing, std::vector<const Expression*>& operands);

  std::string_view line_;
  std::string_view rest_;
  SyntaxArena& arena_;
  std::size_t depth_ = 0;
};

}  // namespace zeropoint::io::pytorch::script
