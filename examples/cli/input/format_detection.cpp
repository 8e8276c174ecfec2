#include "input/format_detection.hpp"

#include <algorithm>

#include "input/readers.hpp"
#include "input/strings.hpp"

namespace cli {
namespace {

std::vector<std::string_view> split_tokens(std::string_view line) {
  constexpr std::size_t max_examined_bytes = 4096;
  std::vector<std::string_view> tokens;
  for (line = line.substr(0, max_examined_bytes); !line.empty();) {
    const std::string_view token = line.substr(0, line.find_first_of(" \t"));
    if (!token.empty()) tokens.push_back(token);
    line.remove_prefix(std::min(token.size() + 1, line.size()));
  }
  return tokens;
}

/// Nothing for a comment or a single number, which fit several formats.
std::optional<bool> resembles_libsvm(std::string_view line) {
  const auto tokens = split_tokens(line.substr(0, line.find('#')));
  const auto is_entry = [](std::string_view token) {
    return token.starts_with("qid:") ||
           (token.contains(':') && halfspace::parse_number(token.substr(0, token.find(':'))));
  };
  if (tokens.empty()) return std::nullopt;
  const bool has_numeric_label = halfspace::parse_number(tokens[0]).has_value();
  if (has_numeric_label && tokens.size() == 1) return std::nullopt;
  const bool has_word_label = !has_numeric_label && !is_entry(tokens[0]);
  if (has_word_label && tokens.size() == 2 && line.contains('\t')) return false;  // Such as "win<TAB>3:1".
  const Index entry_count = std::ranges::count_if(tokens, is_entry);
  return 2 * entry_count > std::ssize(tokens) - (is_entry(tokens[0]) ? 0 : 1);
}

/// A numeric label, then a bar that starts a namespace or precedes `name:value` features.
bool resembles_vowpal_wabbit(std::string_view line) {
  if (!line.contains('|') || line.contains('\t')) return false;
  const auto tokens = split_tokens(line);
  const auto bar = std::ranges::find_if(tokens, [](std::string_view token) { return token.contains('|'); });
  if (bar == tokens.end() || !halfspace::parse_number(tokens[0])) return false;
  const auto is_feature = [](std::string_view token) {
    return token.contains(':') && halfspace::parse_number(token.substr(token.rfind(':') + 1));
  };
  return (bar->starts_with('|') && bar->size() > 1) ||
         2 * std::count_if(bar + 1, tokens.end(), is_feature) > tokens.end() - bar - 1;
}

/// Objects or arrays of strings, on one line each or across lines.
bool resembles_json(std::string_view text) {
  const std::size_t first_value = text.find_first_not_of("[{ \t\r\n");
  return text.find_first_of("[{") == 0 && first_value != std::string_view::npos && text[first_value] == '"';
}

bool resembles_arff(const std::vector<std::string>& lines) {
  const auto first =
      std::ranges::find_if(lines, [](const std::string& line) { return !trim(line).starts_with('%'); });
  return first != lines.end() && equals_ignoring_case(trim(*first).substr(0, 9), "@relation") &&
         get_space_length(trim(*first).substr(9)) > 0;
}

std::vector<std::string> read_first_lines(const BufferedInput& input) {
  constexpr std::size_t max_line_count = 400;
  std::vector<std::string> lines;
  LineReader reader = input.read_buffered_lines();
  for (auto line = reader.read_line(); line && lines.size() < max_line_count; line = reader.read_line()) {
    if (!trim(*line).empty()) lines.emplace_back(*line);
  }
  return lines;
}

}  // namespace

Format detect_format(const BufferedInput& input, std::string_view extension, const ReadRequest& request) {
  const std::vector<std::string> lines = read_first_lines(input);
  const auto holds_for_most_lines = [&](bool (*predicate)(std::string_view)) {
    return 2 * std::ranges::count_if(lines, predicate) > std::ssize(lines);
  };
  const auto reject_format = [&](std::string_view name, std::string_view advice) {
    throw FileError(
        std::format("{} is {}, which is not supported. Convert it to {}. If it is in another format, specify "
                    "that with --format",
                    input.get_name(), name, advice));
  };
  if (resembles_json(trim(input.get_text())))
    reject_format("JSON or JSON Lines", "CSV, as with: jq -r '[.label, .text] | @csv'");
  if (resembles_arff(lines)) reject_format("in Weka's ARFF format", "CSV");
  if (holds_for_most_lines(resembles_vowpal_wabbit))
    reject_format("in Vowpal Wabbit's format", "LIBSVM rows or CSV");
  if (holds_for_most_lines(resembles_fasttext)) return Format::fasttext;
  if (equals_ignoring_case(extension, ".svm") || equals_ignoring_case(extension, ".libsvm"))
    return Format::libsvm;

  const bool expects_text = request.model && request.model->kind == InputKind::text;
  Index libsvm_count = 0;
  Index decided_count = 0;
  for (const std::string& line : lines) {
    const std::optional<bool> is_libsvm =
        expects_text && line.contains('\t') ? false : resembles_libsvm(line);
    decided_count += is_libsvm ? 1 : 0;
    libsvm_count += is_libsvm == true ? 1 : 0;
  }
  // Single numbers are LIBSVM rows without entries, unless the model reads one column.
  const bool reads_one_column = request.model && (expects_text || request.model->feature_count == 1);
  const bool has_only_labels = !lines.empty() && decided_count == 0 && !reads_one_column;
  return has_only_labels || 2 * libsvm_count > decided_count ? Format::libsvm : Format::table;
}

}  // namespace cli
