// The interface through which the commands read records of any format.
#pragma once

#include <filesystem>
#include <halfspace/data/libsvm_schema.hpp>
#include <halfspace/io/files.hpp>
#include <halfspace/table/schema.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/input_options.hpp"

namespace cli {

using halfspace::FileError;
using halfspace::format_path;
using halfspace::quote_text;

enum class InputKind { text, numeric };

/// What a saved model requires of its input.
struct ModelInput {
  InputKind kind = InputKind::text;
  Index feature_count = 0;
  std::vector<std::string> classes{};
  std::optional<halfspace::TableSchema> table_schema{};
  std::vector<std::string> input_names{};  ///< Format 1 stores only this and `label_name` for a table.
  std::string label_name{};
  halfspace::LibsvmSchema libsvm_schema{};
};

struct ReadRequest {
  InputOptions options{};
  std::optional<ModelInput> model{};  ///< Absent for training.
  bool needs_labels = true;
};

/// Views that are valid until the next record is read.
struct Record {
  std::string_view label{};
  std::string_view text{};
  std::span<const int> columns{};
  std::span<const double> values{};
};

/// Every row of a file is counted once. A row is a line, unless a quoted field contains line breaks.
struct RowCounts {
  Index records = 0;
  Index headers = 0;
  Index titles = 0;  ///< Including the lines that --skip-lines skips.
  Index empty = 0;   ///< Including LIBSVM comments.
};

class RecordReader {
 public:
  RecordReader() = default;
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  virtual ~RecordReader() = default;

  /// Nothing at the end of the input. Throws `FileError` with the location of an invalid record.
  virtual std::optional<Record> read_record() = 0;
  /// The file and line of the last record.
  [[nodiscard]] virtual std::string format_location() const = 0;
  [[nodiscard]] virtual RowCounts get_row_counts() const = 0;
  [[nodiscard]] virtual InputKind get_kind() const { return InputKind::text; }
  /// Whether `read_record` can return without blocking.
  [[nodiscard]] virtual bool has_buffered_record() const { return true; }
  /// How the input is interpreted, if that involved a decision.
  [[nodiscard]] virtual std::string describe_layout() const { return {}; }
  [[nodiscard]] virtual std::optional<halfspace::TableSchema> get_table_schema() const { return {}; }

  template <class... Args>
  [[noreturn]] void throw_error(std::format_string<const Args&...> format, const Args&... args) const {
    throw halfspace::add_location(FileError(std::format(format, args...)), format_location());
  }
};

/// DATA as error messages name it.
inline std::string format_data_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : format_path(path);
}

/// Opens a file, a directory or `-`, and detects its format. `request` must outlive the reader.
std::unique_ptr<RecordReader> open_records(const std::filesystem::path& path, const ReadRequest& request);

/// Opens standard input for prediction. Every line, even an empty one, is a document or a LIBSVM row.
std::unique_ptr<RecordReader> open_bare_lines(const ReadRequest& request);

}  // namespace cli
