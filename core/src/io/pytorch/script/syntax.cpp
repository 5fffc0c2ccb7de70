#include "io/pytorch/script/syntax.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/pytorch/script/line_parser.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

/// Where the statement at the start of `code` ends.
std::size_t end_of_line(std::string_view code) {
  std::size_t open_brackets = 0;
  char open_quote = '\0';
  for (std::size_t index = 0; index < code.size(); ++index) {
    const char c = code[index];
    if (open_quote != '\0') {
      index += c == '\\' ? 1 : 0;
      open_quote = c == open_quote ? '\0' : open_quote;
    } else if (c == '"' || c == '\'') {
      open_quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++open_brackets;
    } else if ((c == ')' || c == ']' || c == '}') && open_brackets > 0) {
      --open_brackets;
    } else if (c == '\n' && open_brackets == 0) {
      return index;
    }
  }
  return code.size();
}

void read_assignment(LineParser& parser, Statement& statement) {
  const Expression* left = parser.expression_list();
  if (parser.accept(":")) {
    parser.expression();
  }
  if (!parser.accept("=")) {
    statement.value = left;
    return;
  }
  const bool unpacks = left->kind == Expression::Kind::list;
  statement.kind = unpacks ? Statement::Kind::unpack : Statement::Kind::assign;
  statement.targets = unpacks ? left->operands : std::vector{left};
  statement.value = parser.expression_list();
}

/// A statement, without the block that may follow it.
Statement read_statement(LineParser& parser) {
  Statement statement;
  if (parser.accept("return")) {
    statement = {.kind = Statement::Kind::result, .value = parser.expression_list()};
  } else if (parser.accept("if")) {
    statement = {.kind = Statement::Kind::branch, .value = parser.expression()};
  } else if (parser.accept("while")) {
    statement = {.kind = Statement::Kind::loop, .value = parser.expression()};
  } else if (parser.accept("for")) {
    statement = {.kind = Statement::Kind::loop, .targets = {parser.expression()}};
    parser.expect("in");
    statement.value = parser.expression();
  } else if (parser.accept("with")) {
    statement = {.kind = Statement::Kind::scope, .value = parser.expression()};
    if (parser.accept("as")) {
      statement.targets = {parser.expression()};
    }
  } else {
    read_assignment(parser, statement);
  }
  return statement;
}

/// Takes the lines that are indented by more than `indent` off the front.
// NOLINTNEXTLINE(misc-no-recursion): at most max_nesting deep
std::vector<Statement> read_block(std::span<const Line>& lines, std::size_t indent,
                                  SyntaxArena& arena, std::size_t depth) {
  if (depth > max_nesting) {
    fail("it nests blocks deeper than ", max_nesting);
  }
  std::vector<Statement> block;
  while (!lines.empty() && lines.front().indent > indent) {
    const Line line = lines.front();
    lines = lines.subspan(1);
    if (line.text == "pass") {
      continue;
    }
    if (line.text == "else:" && !block.empty() && block.back().kind == Statement::Kind::branch) {
      block.back().otherwise = read_block(lines, line.indent, arena, depth + 1);
      continue;
    }
    LineParser parser(line.text, arena);
    Statement& statement = block.emplace_back(read_statement(parser));
    if (statement.kind >= Statement::Kind::branch) {
      parser.expect(":");
      statement.body = read_block(lines, line.indent, arena, depth + 1);
    } else if (statement.kind == Statement::Kind::result && depth > 0) {
      fail("it returns from within a block, as TorchScript never does");
    }
    parser.expect_end();
  }
  return block;
}

}  // namespace

std::vector<Line> split_lines(std::string_view code) {
  std::vector<Line> lines;
  while (!code.empty()) {
    const std::size_t indent = std::min(code.find_first_not_of(' '), code.size());
    code.remove_prefix(indent);
    const bool is_comment = code.starts_with('#');
    const std::size_t end = is_comment ? std::min(code.find('\n'), code.size()) : end_of_line(code);
    if (end > 0 && !is_comment) {
      if (lines.size() == max_items) {
        fail("it has more than ", max_items, " lines");
      }
      lines.push_back({indent, code.substr(0, end)});
    }
    code.remove_prefix(std::min(end + 1, code.size()));
  }
  return lines;
}

Function parse_function(std::span<const Line> lines, SyntaxArena& arena) {
  Function function;
  LineParser parser(lines.front().text, arena);
  parser.expect("def");
  parser.name();
  parser.expect("(");
  while (!parser.accept(")")) {
    Function::Parameter& parameter = function.parameters.emplace_back();
    parameter.name = parser.name();
    parser.expect(":");
    parser.expression();
    parameter.default_value = parser.accept("=") ? parser.expression() : nullptr;
    parser.accept(",");
  }
  std::span<const Line> body = lines.subspan(1);
  function.body = read_block(body, lines.front().indent, arena, 0);
  return function;
}

}  // namespace zeropoint::io::pytorch::script
