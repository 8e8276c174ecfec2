// LIBSVM rows. For a saved model, their indices are checked and mapped to the model's columns.
#include <algorithm>

#include "input/labels.hpp"
#include "input/line_record_reader.hpp"
#include "input/readers.hpp"
#include "input/strings.hpp"

namespace cli {
namespace {

halfspace::LibsvmParser make_parser(const ReadRequest& request) {
  const InputOptions& options = request.options;
  if (!request.model)
    return halfspace::LibsvmParser(
        {.max_index = options.get_max_index(), .index_base = options.index_base.value_or(0)});
  constexpr Index max_supported_index = std::numeric_limits<int>::max() - 1;
  return halfspace::LibsvmParser(
      {.max_index = std::clamp(request.model->feature_count, options.get_max_index(), max_supported_index)});
}

/// Absent if there is no model, or if --index-base is given.
std::optional<halfspace::IndexBaseDetector> make_detector(const ReadRequest& request) {
  if (!request.model || request.options.index_base) return std::nullopt;
  return halfspace::IndexBaseDetector(request.model->libsvm_schema, request.model->feature_count);
}

FileError make_index_base_error(const ModelInput& model) {
  const int base = model.libsvm_schema.index_base;
  return FileError(
      std::format("the indices appear to start at {0}, but those of the training data started at {1}. Pass "
                  "--index-base {0} if so, or --index-base {1} to read them as in training",
                  1 - base, base));
}

class LibsvmReader final : public LineRecordReader {
 public:
  LibsvmReader(LineReader lines, const ReadRequest& request, bool is_bare)
      : LineRecordReader(std::move(lines)),
        request_(request),
        parser_(make_parser(request)),
        detector_(is_bare ? make_detector(request) : std::nullopt),
        is_bare_(is_bare) {}

  [[nodiscard]] InputKind get_kind() const override { return InputKind::numeric; }

 private:
  /// The rows of a stream after which its index base is no longer tested.
  static constexpr Index max_tested_rows = 1000;

  std::optional<Record> parse_line(std::string_view line) override {
    if (is_bare_) check_not_table_row(line);
    const auto has_row = parser_.parse(line);
    if (!has_row) throw halfspace::add_location(has_row.error(), format_location());
    if (!*has_row && !is_bare_) return std::nullopt;
    if (detector_ && get_row_counts().records < max_tested_rows) {
      detector_->add_row(parser_.get_columns());
      if (detector_->indicates_other_base())
        throw halfspace::add_location(make_index_base_error(*request_.model), format_location());
    }
    Record record{.label = parse_label(), .columns = parser_.get_columns(), .values = parser_.get_values()};
    if (request_.model) map_to_model_columns(record);
    return record;
  }

  /// An ignored label is checked too, so that a line of another format gets no prediction.
  std::string_view parse_label() {
    const std::string_view text = parser_.get_label();
    if (request_.options.literal_labels) return text;
    if (const auto integer = halfspace::parse_integer(text)) return label_ = std::to_string(*integer);
    const bool is_ignored =
        !request_.needs_labels && (is_missing_value(text) || halfspace::parse_number(text));
    if (is_ignored || (request_.model && std::ranges::contains(request_.model->classes, text))) return text;
    if (text.empty()) throw_label_error(format_location(), "the row has no label");
    throw_label_error(format_location(),
                      std::format("the LIBSVM label {} is not an integer{}", quote_text(text),
                                  text.contains(',') ? ", and a row cannot have several labels"
                                                     : " (--format selects another format)"));
  }

  void map_to_model_columns(Record& record) {
    const halfspace::LibsvmSchema& schema = request_.model->libsvm_schema;
    const int base = request_.options.index_base.value_or(schema.index_base);
    columns_.clear();
    for (const int index : record.columns) {
      const int column = index - base + schema.first_column;
      if (column < 0) throw_error("the row has index 0, but the index base is 1 (see --index-base)");
      if (column < request_.model->feature_count) columns_.push_back(column);
    }
    record.columns = columns_;
    record.values = record.values.first(columns_.size());
  }

  void check_not_table_row(std::string_view line) const {
    line = trim(line.substr(0, line.find('#')));
    const auto contains_any = [&](const char* characters) {
      return line.find_first_of(characters) != std::string_view::npos;
    };
    // A single number is a label without entries, unless the model has a single feature.
    const bool is_label_only = !contains_any(" \t") && request_.model->feature_count != 1;
    if (line.empty() || (!contains_any(",;|") && (line.contains(':') || is_label_only))) return;
    throw_error(
        "{} is not a LIBSVM row (index:value ...). To read a table from standard input, give - as DATA",
        quote_text(line));
  }

  const ReadRequest& request_;
  halfspace::LibsvmParser parser_;
  std::optional<halfspace::IndexBaseDetector> detector_;
  bool is_bare_;
  std::string label_;
  std::vector<int> columns_;
};

}  // namespace

std::unique_ptr<RecordReader> make_libsvm_reader(LineReader lines, const ReadRequest& request, bool is_bare) {
  lines.set_record_marker("");
  return std::make_unique<LibsvmReader>(std::move(lines), request, is_bare);
}

void check_index_base(const BufferedInput& input, const ReadRequest& request) {
  auto detector = make_detector(request);
  if (!detector) return;
  halfspace::LibsvmParser parser = make_parser(request);
  LineReader lines = input.read_buffered_lines();
  while (const auto line = lines.read_line()) {
    if (parser.parse(*line).value_or(false)) detector->add_row(parser.get_columns());
  }
  if (detector->indicates_other_base())
    throw halfspace::add_location(make_index_base_error(*request.model), input.get_name());
}

}  // namespace cli
