#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <zeropoint/error.hpp>

#include "report/layout.hpp"

namespace zeropoint::cli {
namespace {

constexpr std::string_view overview =
    "zeropoint shows, and computes exactly, what happens to a number when a neural network is\n"
    "quantized.";

constexpr std::string_view conventions =
    "A TENSOR, or T, is a file (.npy, .csv, .tsv, .txt, .json), - for standard input, or literal\n"
    "text such as \"[[4, 6, 8]]\" or -1.5.\n"
    "Exit status: 0 done, 1 --expect found no matching rule, 2 bad input.";

// CLI11 takes "-inf" for an option and splits "[1, 2]" at its commas. A mark in front stops both.
constexpr char literal_mark = '\x1F';

bool is_negative_literal(std::string_view word) {
  if (word.size() < 2 || word[0] != '-') {
    return false;
  }
  const std::string rest = CLI::detail::to_lower(std::string(word.substr(1, 3)));
  return std::isdigit(static_cast<unsigned char>(word[1])) != 0 || word[1] == '.' ||
         rest == "inf" || rest == "nan" || rest == "∞";
}

std::vector<std::string> mark_literals(const std::vector<std::string>& words) {
  std::vector<std::string> marked;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (word.starts_with("--") && equals != std::string::npos) {
      marked.push_back(word.substr(0, equals));
      marked.push_back(literal_mark + word.substr(equals + 1));
    } else if (word.empty() || word.starts_with('[') || is_negative_literal(word)) {
      marked.push_back(literal_mark + word);
    } else {
      marked.push_back(word);
    }
  }
  return marked;
}

std::string unmarked(std::string text) {
  if (text.starts_with(literal_mark)) {
    text.erase(0, 1);
  }
  return text;
}

void add_option(CLI::App& parser, const Option& option) {
  std::string names(option.name);
  if (!option.short_name.empty()) {
    names += "," + std::string(option.short_name);
  }
  if (option.value.empty()) {
    parser.add_flag(names);
  } else {
    CLI::Option& added = *parser.add_option(names)->type_name("value");
    if (option.repeats) {
      added.multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(std::string(command.name));
  for (const Option& positional : command.positionals) {
    CLI::Option& added = *parser.add_option(std::string(positional.name))->required();
    if (positional.repeats) {
      added.expected(1, -1)->allow_extra_args();
    }
  }
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      add_option(parser, option);
    }
  }
}

Arguments::Values values_of(const CLI::App& parser) {
  Arguments::Values values;
  std::map<const CLI::Option*, std::size_t> taken;
  for (const CLI::Option* option : parser.parse_order()) {
    if (const std::size_t next = taken[option]++; next < option->results().size()) {
      values.push_back({option->get_name(), unmarked(option->results()[next])});
    }
  }
  return values;
}

// The help is laid out here, since CLI11's layout varies by release and rewraps examples.

std::string option_lines(std::string_view title, const std::vector<Option>& options) {
  constexpr std::size_t name_width = 26;
  std::string text = "\n" + std::string(title) + ":\n";
  for (const Option& option : options) {
    std::string name = option.short_name.empty() ? "" : std::string(option.short_name) + ", ";
    name += std::string(option.name) + " " + std::string(option.value);
    text += "  " + pad_right(name, name_width) + wrap(option.help, 2 + name_width) + "\n";
  }
  return text;
}

std::string example_lines(const std::vector<std::string_view>& examples) {
  std::string text = "\nExamples:\n";
  for (const std::string_view example : examples) {
    text += "  zeropoint " + std::string(example) + "\n";
  }
  return text;
}

std::string help_for(const Command& command) {
  std::string text =
      std::string(command.summary) + "\n\nUsage: zeropoint " + std::string(command.name);
  for (const Option& positional : command.positionals) {
    text += " " + std::string(positional.name) + (positional.repeats ? "..." : "");
  }
  text += " [OPTIONS]\n";
  if (!command.positionals.empty()) {
    text += option_lines("Arguments", command.positionals);
  }
  for (const OptionGroup& group : command.groups) {
    text += option_lines(group.title, group.options);
  }
  if (!command.details.empty()) {
    text += "\n" + std::string(command.details) + "\n";
  }
  if (!command.positionals.empty()) {
    text += "\n" + std::string(conventions) + "\n";
  }
  return text + example_lines(command.examples);
}

std::string help_for(std::span<const Command> commands) {
  std::vector<Cells> rows;
  std::vector<std::string_view> examples;
  constexpr std::size_t example_count = 7;
  for (const Command& command : commands) {
    rows.push_back({std::string(command.name), std::string(command.summary)});
    if (examples.size() < example_count) {
      examples.push_back(command.examples.front());
    }
  }
  return std::string(overview) + "\n\nUsage: zeropoint COMMAND [OPTIONS]\n\nCommands:\n" +
         format_table(rows, "ll") + "\n" + std::string(conventions) +
         "\n\"zeropoint COMMAND --help\" lists a command's options.\n" + example_lines(examples);
}

const Command* find_command(std::span<const Command> commands, std::string_view name) {
  const auto found = std::find_if(commands.begin(), commands.end(),
                                  [name](const Command& command) { return command.name == name; });
  return found == commands.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_command(std::span<const Command> commands,
                                 const std::vector<std::string>& words) {
  std::string names;
  for (const Command& command : commands) {
    names += (names.empty() ? "" : ", ") + std::string(command.name);
  }
  throw Error((words.empty() ? "a command is missing" : '"' + words.front() + "\" is no command") +
              "; the commands are " + names + "\nSee \"zeropoint --help\".");
}

}  // namespace

Request parse_command_line(std::span<const Command> commands,
                           const std::vector<std::string>& words) {
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--version") {
    return {.text = "zeropoint " ZEROPOINT_VERSION "\n"};
  }
  if (first == "--help" || first == "-h" || first == "help") {
    const Command* topic = words.size() > 1 ? find_command(commands, words[1]) : nullptr;
    return {.text = topic != nullptr ? help_for(*topic) : help_for(commands)};
  }
  const Command* command = find_command(commands, first);
  if (command == nullptr) {
    refuse_command(commands, words);
  }

  CLI::App app;
  add_command(app, *command);
  std::vector<std::string> marked = mark_literals(words);
  std::reverse(marked.begin(), marked.end());  // CLI11 takes words from the back
  try {
    app.parse(marked);
  } catch (const CLI::CallForHelp&) {
    return {.text = help_for(*command)};
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, literal_mark);
    throw Error(message + "\nSee \"zeropoint " + first + " --help\".");
  }
  return {.command = command, .values = values_of(*app.get_subcommand(first))};
}

}  // namespace zeropoint::cli
