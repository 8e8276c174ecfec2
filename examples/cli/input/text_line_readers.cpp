// Bare documents and fastText's format.
#include "input/labels.hpp"
#include "input/line_record_reader.hpp"
#include "input/readers.hpp"
#include "input/strings.hpp"

namespace cli {
namespace {

class BareDocumentReader final : public LineRecordReader {
  using LineRecordReader::LineRecordReader;

  std::optional<Record> parse_line(std::string_view line) override { return Record{.text = line}; }
};

/// The first space-delimited word that contains the label prefix; empty if there is none.
std::string_view find_label_word(std::string_view line) {
  std::size_t begin = line.find(fasttext_prefix);
  if (begin == std::string_view::npos) return {};
  std::size_t end = begin;
  while (end < line.size() && get_space_length(line.substr(end)) == 0) ++end;
  while (begin > 0 && get_space_length(line.substr(begin)) == 0) --begin;
  begin += get_space_length(line.substr(begin));
  return line.substr(begin, end - begin);
}

bool contains_table_syntax(std::string_view word) {
  return word.find_first_of(",;|\"") != std::string_view::npos;
}

class FasttextReader final : public LineRecordReader {
 public:
  FasttextReader(LineReader lines, const ReadRequest& request)
      : LineRecordReader(std::move(lines)), request_(request) {}

 private:
  /// As in fastText, the label may be anywhere in its line.
  std::optional<Record> parse_line(std::string_view line) override {
    if (trim(line).empty()) return std::nullopt;
    text_.clear();
    std::optional<std::string_view> label;
    for (std::string_view word; !(word = find_label_word(line)).empty();) {
      const auto offset = static_cast<std::size_t>(word.data() - line.data());
      const bool is_label = word.starts_with(fasttext_prefix);
      if (is_label) label = parse_label(word, label.has_value());
      text_ += line.substr(0, is_label ? offset : offset + word.size());
      line.remove_prefix(offset + word.size());
    }
    if (request_.needs_labels && !label) throw_error("the line has no {}NAME", fasttext_prefix);
    return Record{label.value_or(""), text_ += line};
  }

  [[nodiscard]] std::string_view parse_label(std::string_view word, bool has_previous_label) const {
    const std::string_view label = remove_fasttext_prefix(word);
    if (request_.needs_labels && (has_previous_label || label.contains(fasttext_prefix)))
      throw_error("a record cannot have several labels, as it has at {}", quote_text(word));
    if (request_.options.format != Format::fasttext && !request_.options.literal_labels &&
        contains_table_syntax(word)) {
      throw_error(
          "the end of the label in {} is ambiguous. Put a space after the label; or pass --format fasttext "
          "or --literal-labels if all of that is the label",
          quote_text(word));
    }
    return label;
  }

  const ReadRequest& request_;
  std::string text_;
};

}  // namespace

bool resembles_fasttext(std::string_view line) {
  const std::string_view word = find_label_word(line);
  return !word.empty() &&
         (!contains_table_syntax(word) || line.find(fasttext_prefix) != line.rfind(fasttext_prefix));
}

std::unique_ptr<RecordReader> make_bare_document_reader(LineReader lines) {
  return std::make_unique<BareDocumentReader>(std::move(lines));
}

std::unique_ptr<RecordReader> make_fasttext_reader(LineReader lines, const ReadRequest& request) {
  lines.set_record_marker(std::string(fasttext_prefix));
  return std::make_unique<FasttextReader>(std::move(lines), request);
}

}  // namespace cli
