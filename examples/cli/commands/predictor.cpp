#include "commands/predictor.hpp"

#include <halfspace/matrix/sparse_rows_builder.hpp>

#include "commands/commands.hpp"
#include "input/labels.hpp"
#include "output/formatting.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

/// A model that stores no LIBSVM schema is assumed to be dense, and to be trained with index base 1 if its
/// column 0 has no weight.
halfspace::LibsvmSchema derive_libsvm_schema(const Predictor::File& file) {
  constexpr std::int64_t assumed_row_count = 20;
  const halfspace::LinearModel<double, std::string>& model = *file.linear;
  const bool is_from_table = file.table_schema || !file.label_name.empty();
  const int base = !is_from_table && model.features() > 1 && model.weight_matrix().row(0).isZero(0) ? 1 : 0;
  return {.index_base = base,
          .first_column = base,
          .row_count = assumed_row_count,
          .default_count = assumed_row_count};
}

ModelInput make_model_input(const Predictor::File& file) {
  return {file.tfidf ? InputKind::text : InputKind::numeric,
          file.linear->features(),
          file.linear->classes(),
          file.table_schema,
          file.input_names,
          file.label_name,
          file.libsvm_schema ? *file.libsvm_schema : derive_libsvm_schema(file)};
}

/// Collects records, and turns them into a `Batch`.
class BatchBuilder {
 public:
  BatchBuilder(const Predictor& model, int thread_count, const std::function<void(const Batch&)>& process)
      : model_(model), thread_count_(thread_count), process_(process) {}

  void add_record(const Record& record, std::optional<std::string> location) {
    constexpr std::size_t record_overhead_bytes = 200;
    batch_.labels.emplace_back(record.label);
    if (location) batch_.locations.push_back(std::move(*location));
    if (model_.get_text()) {
      batch_.documents.emplace_back(record.text);
    } else {
      rows_.add_row(record.columns, record.values);
    }
    bytes_ += record_overhead_bytes + record.text.size() + record.values.size_bytes() +
              sizeof(double) * model_.get_linear().classes().size();
  }

  [[nodiscard]] bool is_full() const { return bytes_ > max_batch_bytes; }
  /// The documents so far that have no term of the vocabulary.
  [[nodiscard]] Index get_unknown_document_count() const { return unknown_document_count_; }

  void flush() {
    Batch batch = std::exchange(batch_, {});
    bytes_ = 0;
    if (batch.labels.empty()) return;
    const auto& text = model_.get_text();
    const auto features = text ? text->tfidf().transform(batch.documents, thread_count_)
                               : rows_.build(model_.get_linear().features());
    batch.features = &features;
    process_(batch);
    for (Index row = 0; text && row < features.rows(); ++row)
      unknown_document_count_ += features.row(row).nonZeros() == 0 ? 1 : 0;
  }

 private:
  static constexpr std::size_t max_batch_bytes = 2U << 20U;

  const Predictor& model_;
  int thread_count_;
  const std::function<void(const Batch&)>& process_;
  Batch batch_;
  halfspace::SparseRowsBuilder<double> rows_;
  std::size_t bytes_ = 0;
  Index unknown_document_count_ = 0;
};

}  // namespace

Predictor::Predictor(const ModelArguments& arguments)
    : arguments_(arguments),
      file_(halfspace::load<File>(arguments.model, halfspace::TokenizerSource(find_tokenizer))) {
  if (!file_.linear) throw FileError(format_path(arguments.model) + " holds a vocabulary but no classifier");
  if (!file_.tfidf) return;
  text_.emplace(*file_.tfidf, *file_.linear);
  const std::string& training_version = file_.tfidf->versions().icu;
  const std::string& current_version = file_.tfidf->options().tokenizer.icu_version();
  if (!training_version.empty() && training_version != current_version) {
    print_note(
        std::format("the model was trained with ICU {} and this program uses ICU {}, which may segment some "
                    "words differently",
                    printable(training_version), current_version));
  }
}

RowCounts Predictor::for_each_batch(bool needs_labels,
                                    const std::function<void(const Batch&)>& process) const {
  const ReadRequest request{arguments_.input, make_model_input(file_), needs_labels};
  const bool is_bare = arguments_.data.empty();
  const std::string name = format_data_name(is_bare ? "-" : arguments_.data);
  const auto reader = is_bare ? open_bare_lines(request) : open_records(arguments_.data, request);
  if (const std::string layout = reader->describe_layout(); !layout.empty())
    print_note(std::format("{}: {}", name, layout));

  BatchBuilder builder(*this, arguments_.thread_count, process);
  const auto read_checked_record = [&] {
    try {
      const std::optional<Record> record = reader->read_record();
      if (record && needs_labels && !request.options.literal_labels)
        check_label(*reader, record->label, request.model->classes);
      return record;
    } catch (const FileError&) {
      builder.flush();
      throw;
    }
  };
  const bool needs_locations = arguments_.prints_locations || arguments_.listed_error_count > 0;
  while (const auto record = read_checked_record()) {
    builder.add_record(*record, needs_locations ? std::optional(reader->format_location()) : std::nullopt);
    if (!builder.is_full() && (!is_bare || reader->has_buffered_record())) continue;
    builder.flush();
    if (!is_bare && is_progress_due())
      print_progress(std::format("{} rows", reader->get_row_counts().records));
  }
  builder.flush();

  const RowCounts counts = reader->get_row_counts();
  print_row_counts(name, counts);
  if (builder.get_unknown_document_count() > 0) {
    print_note(std::format(
        "{} of {} document(s) had no term of the vocabulary, so only the bias determined their class",
        builder.get_unknown_document_count(), counts.records));
  }
  return counts;
}

}  // namespace cli
