#include "input/dataset.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "input/labels.hpp"
#include "input/strings.hpp"
#include "input/table/column_names.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

using halfspace::parse_integer;

/// Codes such as 0101 are not integers.
bool has_leading_zero(std::string_view label) {
  return label.size() > 1 && label[0] == '0' && label[1] != '.';
}

/// Assigns class indices in the order of first occurrence, and validates the classes.
class ClassCollector {
 public:
  ClassCollector(const RecordReader& reader, const InputOptions& options)
      : reader_(reader), options_(options), is_numeric_(reader.get_kind() == InputKind::numeric) {}

  int add_record(const Record& record) {
    auto known = index_by_spelling_.find(record.label);
    if (known == index_by_spelling_.end())
      known = index_by_spelling_.emplace(record.label, add_spelling(normalize_nfc(record.label))).first;
    ClassInfo& info = classes_[static_cast<std::size_t>(known->second)];
    info.has_content = info.has_content || is_numeric_ || !record.text.empty();
    info.resembles_header = info.resembles_header && (classify_name(record.text) == NameKind::text ||
                                                      (info.row_count == 0 && !is_sentence(record.text)));
    ++info.row_count;
    last_class_ = known->second;
    return known->second;
  }

  /// Validates the classes, stores them in sorted order, and renumbers `dataset.y`.
  void store_classes(Dataset& dataset) const {
    const Index row_count = std::ssize(dataset.y);
    if (!options_.literal_labels) check_classes();
    dataset.notes = describe_rare_classes(row_count);
    const bool are_integers = std::ranges::all_of(classes_, [](const ClassInfo& info) {
      return std::to_string(parse_integer(info.name).value_or(0)) == info.name;
    });
    std::vector<std::size_t> order(classes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
      return are_integers ? parse_integer(classes_[a].name) < parse_integer(classes_[b].name)
                          : classes_[a].name < classes_[b].name;
    });
    std::vector<int> sorted_index(order.size());
    if (are_integers) dataset.integer_classes.emplace();
    for (const std::size_t index : order) {
      sorted_index[index] = static_cast<int>(dataset.classes.size());
      dataset.classes.push_back(classes_[index].name);
      if (are_integers) dataset.integer_classes->push_back(parse_integer(classes_[index].name).value());
    }
    for (int& label : dataset.y) label = sorted_index[static_cast<std::size_t>(label)];
  }

 private:
  static constexpr Index max_rare_rows = 5;

  struct ClassInfo {
    std::string name;
    std::string location;  // Of its first row.
    bool has_content = false;
    bool resembles_header = false;  // The label and all its texts could be column names.
    Index row_count = 0;
  };

  int add_spelling(std::string name) {
    if (!options_.literal_labels) {
      check_label(reader_, name);
      const auto integer = parse_integer(name);
      if (is_numeric_ && !integer && halfspace::parse_number(name))
        throw_label_error(reader_.format_location(),
                          std::format("the label {} is not an integer", quote_text(name)));
      if (is_numeric_ && integer && !has_leading_zero(name)) name = std::to_string(*integer);
    }
    const bool merges_similar = options_.similar_labels == SimilarLabels::merge;
    const bool keeps_similar =
        !merges_similar && (options_.literal_labels || options_.similar_labels == SimilarLabels::keep);
    const auto [entry, is_new] =
        index_by_key_.emplace(keeps_similar ? name : make_label_key(name), static_cast<int>(classes_.size()));
    if (!is_new) {
      const ClassInfo& first = classes_[static_cast<std::size_t>(entry->second)];
      if (merges_similar || first.name == name) return entry->second;
      throw_label_error(
          reader_.format_location(),
          std::format("the label {} is another spelling of {} ({}). --similar-labels merge makes them one "
                      "class, and --similar-labels keep two",
                      quote_text(name), quote_text(first.name), first.location));
    }
    if (std::ssize(classes_) == options_.max_classes) {
      reader_.throw_error(
          "the label {} exceeds the limit of {} classes (see --max-classes). Check the label column "
          "(see --label-column)",
          quote_text(name), options_.max_classes);
    }
    const bool resembles_header = !is_numeric_ && classify_name(name) == NameKind::label;
    classes_.push_back({std::move(name), reader_.format_location(), false, resembles_header});
    return entry->second;
  }

  [[nodiscard]] bool is_rare(const ClassInfo& info, Index total_row_count) const {
    return info.row_count <= max_rare_rows && 2 * info.row_count * std::ssize(classes_) < total_row_count;
  }

  /// Rejects a class that is probably a title, a header, a footer or a missing value.
  void check_classes() const {
    const Index non_integer_class_count =
        std::ranges::count_if(classes_, [](const ClassInfo& info) { return !parse_integer(info.name); });
    for (const ClassInfo& info : classes_) {
      const auto reject_if = [&](bool condition, std::string_view cause) {
        if (condition)
          throw_label_error(info.location, std::format("the class {} {}", quote_text(info.name), cause));
      };
      const bool is_last_row = info.row_count == 1 && classes_.size() > 2 &&
                               &info == &classes_[static_cast<std::size_t>(last_class_)];
      reject_if(!info.has_content,
                "has no text in any row, so it looks like a title (see --skip-lines) or a footer");
      reject_if(is_last_row && is_one_of(make_label_key(info.name), {"total", "totals", "sum", "mean",
                                                                     "average", "count", "合计", "总计"}),
                "has only the last row, which looks like a footer");
      reject_if(info.resembles_header, "looks like a header (see --skip-lines and --header)");
      // Among non-integer labels, NA can be a real class, such as a region.
      reject_if(info.name == "?" || (is_missing_value(info.name) && non_integer_class_count == 1),
                "looks like a missing label");
    }
  }

  [[nodiscard]] std::vector<std::string> describe_rare_classes(Index total_row_count) const {
    std::vector<std::string> notes;
    constexpr Index max_listed_classes = 3;
    constexpr Index min_rows_for_class_count_note = 10;
    Index rare_count = 0;
    for (const ClassInfo& info : classes_) {
      if (is_rare(info, total_row_count) && ++rare_count <= max_listed_classes)
        notes.push_back(std::format("{}: the class {} has only {} row(s)", info.location,
                                    quote_text(info.name), info.row_count));
    }
    if (rare_count > max_listed_classes)
      notes.push_back(
          std::format("{} more class(es) have five rows or fewer", rare_count - max_listed_classes));
    if (total_row_count >= min_rows_for_class_count_note && 2 * std::ssize(classes_) > total_row_count)
      notes.push_back(std::format("{} classes in {} rows: check the label column (see --label-column)",
                                  classes_.size(), total_row_count));
    return notes;
  }

  const RecordReader& reader_;
  const InputOptions& options_;
  bool is_numeric_;
  std::map<std::string, int, std::less<>> index_by_spelling_;
  std::map<std::string, int> index_by_key_;
  std::vector<ClassInfo> classes_;
  int last_class_ = 0;
};

}  // namespace

Dataset::Dataset(RecordReader& reader, const std::string& name, const InputOptions& options)
    : kind(reader.get_kind()), table_schema(reader.get_table_schema()) {
  ClassCollector collector(reader, options);
  halfspace::SparseRowsBuilder<double> builder;
  Index column_count = 0;
  constexpr std::size_t rows_per_clock_check = 256;
  while (const auto record = reader.read_record()) {
    y.push_back(collector.add_record(*record));
    if (kind == InputKind::text) {
      documents.emplace_back(record->text);
    } else {
      builder.add_row(record->columns, record->values);
      if (!record->columns.empty()) column_count = std::max<Index>(column_count, record->columns.back() + 1);
    }
    if (y.size() % rows_per_clock_check == 0 && is_progress_due())
      print_progress(std::format("reading: {} rows", y.size()));
  }
  if (y.empty()) throw FileError(name + " has no rows of data");
  row_counts = reader.get_row_counts();
  collector.store_classes(*this);
  if (classes.size() < 2) {
    throw FileError(std::format("{}: training needs at least two classes, but every row has the class {}",
                                name, quote_text(classes[0])));
  }
  builder.build(column_count).swap(X);  // Assignment would copy under Eigen 3.4.
}

}  // namespace cli
