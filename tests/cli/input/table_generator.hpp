// Seeded random tables, with the records that they are known to contain.
#pragma once

#include "support/catch.hpp"
#include "support/data.hpp"

struct GeneratedRecord {
  std::string label;
  std::string text;
  std::vector<double> values;

  bool operator==(const GeneratedRecord&) const = default;
};

class GeneratedTable {
 public:
  explicit GeneratedTable(int seed) : generator_(seed) {
    is_text = generator_.bernoulli(0.6);
    delimiter = choose_random<char>({'\t', '\t', ',', ',', ';', '|'});
    is_quoted = delimiter != '\t' || generator_.bernoulli(0.3);
    has_header = generator_.bernoulli(0.5);
    has_id_ = has_header && generator_.bernoulli(0.3);
    has_decimal_comma_ = delimiter == ';' && generator_.bernoulli(0.5);
    input_count_ = is_text ? 1 : 1 + generator_.uniform_index(4);
    label_position = (has_id_ ? 1 : 0) + generator_.uniform_index(input_count_ + 1);
    line_ending_ = choose_random<std::string>({"\n", "\n", "\r\n", "\r"});
    title_ =
        choose_random<std::string>({"", "", "", "Survey results for March", "Export", "# generated file"});
    label_name_ = choose_random<std::string>({"label", "Category", "intent", "verdict", "标签"});
    text_name_ = choose_random<std::string>({"text", "Review", "question", "remark"});
    generate_records();
  }

  /// The position of the text column.
  [[nodiscard]] Index get_text_position() const {
    return (has_id_ ? 1 : 0) + (label_position == (has_id_ ? 1 : 0) ? 1 : 0);
  }

  /// The whole file, with its title and empty rows.
  std::string format_file() {
    std::string content = title_.empty() ? "" : title_ + line_ending_;
    if (has_header) content += format_header(true);
    for (std::size_t index = 0; index < records.size(); ++index) {
      content += format_record(index, true);
      if (generator_.bernoulli(0.03)) content += line_ending_;
    }
    return content;
  }

  [[nodiscard]] std::string format_header(bool has_label) const {
    Strings inputs = is_text ? Strings{text_name_} : Strings{"width", "body", "mass (kg)", "x4"};
    inputs.resize(static_cast<std::size_t>(input_count_));
    return format_row("id", inputs, has_label ? std::optional(label_name_) : std::nullopt);
  }

  [[nodiscard]] std::string format_record(std::size_t index, bool has_label) const {
    const GeneratedRecord& record = records[index];
    Strings inputs = is_text ? Strings{record.text} : Strings{};
    for (const double value : record.values) {
      inputs.push_back(std::format("{}", value));
      if (has_decimal_comma_) std::ranges::replace(inputs.back(), '.', ',');
    }
    return format_row(std::to_string(100 + 7 * index), inputs,
                      has_label ? std::optional(record.label) : std::nullopt);
  }

  bool is_text;
  char delimiter;
  bool is_quoted;
  bool has_header;
  Index label_position;
  std::vector<GeneratedRecord> records;

 private:
  template <class T>
  T choose_random(const std::vector<T>& choices) {
    return choices[static_cast<std::size_t>(generator_.uniform_index(std::ssize(choices)))];
  }

  /// Two tables are excluded, because they are ambiguous and the reader resolves them the other way: a
  /// first row without a header that has a column name in a cell and a label that does not recur, and a
  /// header whose label cell is also a class.
  void generate_records() {
    Strings classes = choose_random<Strings>({{"pos", "neg"},
                                              {"0", "1"},
                                              {"1", "2", "3"},
                                              {"target", "decoy"},
                                              {"class", "text", "id"},
                                              {"情感", "其他"},
                                              {"not sure", "very good", "poor"}});
    if (generator_.bernoulli(0.4))
      records.push_back(make_record(choose_random<std::string>({"neutral", "rare one", "7"}), false));
    const Index count = 4 * std::ssize(classes) + generator_.uniform_index(30);
    for (Index k = 0; k < count; ++k)
      records.push_back(make_record(classes[static_cast<std::size_t>(k) % classes.size()], true));
  }

  GeneratedRecord make_record(const std::string& label, bool may_be_column_name) {
    GeneratedRecord record{label, {}, {}};
    for (Index k = 0; !is_text && k < input_count_; ++k)
      record.values.push_back(static_cast<double>(generator_.uniform_index(8000) - 2000) / 4);
    if (!is_text) return record;
    if (may_be_column_name && generator_.bernoulli(0.03))
      return {label, choose_random<std::string>({"text", "review"}), {}};
    Strings words{"soup",  "cold", "lovely", "很好", "5\"",  "\"best\"",
                  "well,", "a;b",  "x|y",    "12",   "it's", "\"so"};
    if (is_quoted) words.emplace_back("two\nlines");
    for (Index remaining = choose_random<Index>({0, 1, 4, 6, 9}); remaining > 0; --remaining)
      record.text += choose_random(words) + ' ';
    record.text += std::format("w{}", generator_.uniform_index(10000));
    return record;
  }

  [[nodiscard]] std::string format_row(const std::string& id, Strings cells,
                                       const std::optional<std::string>& label) const {
    if (has_id_) cells.insert(cells.begin(), id);
    if (label) cells.insert(cells.begin() + label_position, *label);
    std::string line;
    for (const std::string& cell : cells) {
      if (&cell != cells.data()) line += delimiter;
      const bool needs_quotes =
          is_quoted && cell.find_first_of(std::string("\"\n") + delimiter) != std::string::npos;
      if (needs_quotes) line += '"';
      for (const char c : cell)
        line += c == '\n' ? line_ending_ : std::string(needs_quotes && c == '"' ? 2 : 1, c);
      if (needs_quotes) line += '"';
    }
    return line + line_ending_;
  }

  RandomGenerator generator_;
  bool has_id_;
  bool has_decimal_comma_;
  Index input_count_;
  std::string line_ending_;
  std::string title_;
  std::string label_name_;
  std::string text_name_;
};
