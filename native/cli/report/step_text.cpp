#include "report/step_text.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "report/layout.hpp"

namespace zeropoint::cli {
namespace {

std::string paragraph(std::string_view text, std::size_t indent) {
  return text.empty() ? "" : std::string(indent, ' ') + wrap(text, indent) + '\n';
}

/// "q = r + z = 8 + 1 = 9", leaving out a part that repeats its neighbour.
std::vector<std::string> sides_of(const Step& step) {
  std::vector<std::string> sides;
  for (const std::string& side : {step.formula, step.worked, step.result.text}) {
    if (!side.empty() && side != step.result.symbol && (sides.empty() || sides.back() != side)) {
      sides.push_back(side);
    }
  }
  return sides;
}

/// The equation of a step from column `indent` on, with a line for each side if it is long.
std::string format_equation(const Step& step, std::size_t symbol_width, std::size_t indent) {
  const std::vector<std::string> sides = sides_of(step);
  std::size_t end = indent + symbol_width;
  for (const std::string& side : sides) {
    end += width_of(" = ") + width_of(side);
  }
  const std::string line_break = '\n' + std::string(indent + symbol_width, ' ');
  std::string text = pad_right(step.result.symbol, symbol_width);
  for (std::size_t index = 0; index < sides.size(); ++index) {
    text += index > 0 && end > line_width ? line_break : "";
    text += " = " + sides[index];
  }
  return text;
}

std::string format_marked_steps(const Steps& steps, std::optional<std::size_t> marked) {
  std::size_t title_width = 0;
  std::size_t symbol_width = 0;
  for (const Step& step : steps) {
    title_width = std::max(title_width, width_of(step.title) + 2);
    symbol_width = std::max(symbol_width, width_of(step.result.symbol));
  }
  const std::size_t indent = 2 + title_width;
  std::string text;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    text += index == marked ? "> " : "  ";
    text += pad_right(step.title, title_width) + format_equation(step, symbol_width, indent);
    text += step.event.empty() ? "\n" : "  (" + step.event + ")\n";
    text += paragraph(step.note, indent);
  }
  return text;
}

/// A table under its header, with the middle of a long one left out.
std::string format_long_table(Cells header, std::vector<Cells> rows) {
  constexpr std::ptrdiff_t edge = 8;
  if (rows.size() > 4 * edge) {
    *rows.erase(rows.begin() + edge, rows.end() - edge - 1) = {"..."};
  }
  const std::string alignments(header.size(), 'r');
  rows.insert(rows.begin(), std::move(header));
  return format_table(rows, alignments) + '\n';
}

std::string format_terms(const std::vector<Term>& terms) {
  std::vector<Cells> rows;
  rows.reserve(terms.size());
  for (const Term& term : terms) {
    rows.push_back({std::to_string(rows.size()), std::to_string(term.input),
                    std::to_string(term.weight), std::to_string(term.product),
                    std::to_string(term.running_sum)});
  }
  return rows.empty() ? ""
                      : format_long_table({"k", "input", "weight", "product", "running sum"}, rows);
}

std::string format_clipped_pairs(const std::vector<ProductPair>& pairs) {
  std::vector<Cells> rows;
  for (const ProductPair& pair : pairs) {
    if (pair.exact != pair.kept) {
      rows.push_back({std::to_string(pair.first) + " and " + std::to_string(pair.first + 1),
                      std::to_string(pair.exact), std::to_string(pair.kept),
                      std::to_string(pair.exact - pair.kept)});
    }
  }
  return rows.empty() ? "" : format_long_table({"clipped pair", "sum", "kept", "lost"}, rows);
}

std::string options_for(const Variant& variant) {
  return "--like " + variant.like + (variant.saturate_pairs ? " --saturate-pairs" : "") +
         (variant.unfused ? " --unfused" : "");
}

}  // namespace

std::string format_steps(const Steps& steps) { return format_marked_steps(steps, std::nullopt); }

std::string format_trace(const Trace& trace) {
  return format_terms(trace.terms) + format_clipped_pairs(trace.pairs) + format_steps(trace.steps);
}

std::string format_diagnosis(const Diagnosis& diagnosis) {
  std::string text = "Which rule gives the expected result?\n" + paragraph(diagnosis.summary, 2);
  text += diagnosis.matches.empty() ? "" : "\nMatches\n";
  for (const Variant& match : diagnosis.matches) {
    text += "  " + options_for(match) + '\n';
  }
  for (const Slip& slip : diagnosis.slips) {
    if (diagnosis.summary.find(slip.explanation) == std::string::npos) {
      text += "\nPossible slip: " + slip.formula + '\n' + paragraph(slip.explanation, 2);
    }
  }
  if (const auto& closest = diagnosis.closest) {
    text += "\nClosest: " + options_for(closest->variant) + '\n';
    const bool is_said = diagnosis.summary.ends_with(closest->explanation);
    text += (is_said ? "" : paragraph(closest->explanation, 2)) + '\n';
    text += format_marked_steps(closest->steps, closest->parting_step);
  }
  text += diagnosis.refusals.empty() ? "" : "\nRules that refuse this input\n";
  for (const Refusal& refusal : diagnosis.refusals) {
    text += "  " + wrap(refusal.like + ": " + refusal.reason, 4) + '\n';
  }
  return text;
}

}  // namespace zeropoint::cli
