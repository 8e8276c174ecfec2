// How one file is read as a table, and the logic that inference and the application of a schema share.
#pragma once

#include <map>

#include "input/table/column_profile.hpp"
#include "input/table/dialect.hpp"

namespace cli {

using halfspace::ColumnRole;
using halfspace::TableSchema;

/// The rows above the first record.
struct Preamble {
  std::size_t title_count = 0;
  /// The names are in the first header row. Any other repeats them, as in another language.
  std::size_t header_count = 0;

  [[nodiscard]] std::size_t get_row_count() const { return title_count + header_count; }
};

struct TableLayout {
  TableSchema schema;
  TableSample sample;
  Preamble preamble;
  Positions unused_texts{};  ///< Columns of text that are ignored without a flag that says so.
};

/// Infers the layout of training data from the whole input. Throws `FileError`, with the flag that decides,
/// where the layout is ambiguous.
TableLayout infer_layout(BufferedInput& input, const InputOptions& options);

/// Matches the buffered rows with the schema of `request.model`, by name if they have a header and otherwise
/// by position. It infers no roles.
TableLayout apply_schema(const BufferedInput& input, const ReadRequest& request);

/// The columns of a sampled table, and the roles that have been assigned to them.
class ColumnAssignment {
 public:
  /// Holds views of `sample`. Applies --ignore-column, --text-column and --label-column.
  ColumnAssignment(const std::string& file_name, const TableSample& sample, Preamble preamble,
                   const InputOptions& options);

  [[nodiscard]] std::size_t get_width() const { return names_.size(); }
  [[nodiscard]] bool has_header() const { return has_header_; }
  [[nodiscard]] const std::string& get_name(std::size_t position) const { return names_[position]; }
  [[nodiscard]] const std::vector<ColumnProfile>& get_profiles() const { return profiles_; }
  [[nodiscard]] std::optional<ColumnRole> get_role(std::size_t position) const { return roles_[position]; }
  [[nodiscard]] bool has_role(ColumnRole role) const;

  /// The columns without a role that satisfy `predicate(position)`.
  [[nodiscard]] Positions find_unassigned(const std::function<bool(std::size_t)>& predicate = {}) const;
  [[nodiscard]] std::optional<std::size_t> find_by_name(const std::string& name) const;
  /// The column that `flag` selects by number or name, which must exist.
  [[nodiscard]] std::size_t find_by_flag(const std::string& value, std::string_view flag) const;

  /// Text and numeric columns are read in the order of these calls.
  void assign_role(std::size_t position, ColumnRole role);
  /// Ignores the columns that have no role.
  [[nodiscard]] TableSchema build_schema() const;

  /// Throws `FileError` with `cause` and a list of the columns.
  [[noreturn]] void throw_error(const std::string& cause) const;

 private:
  const std::string& file_name_;
  Dialect dialect_;
  bool has_header_;
  Row names_;
  std::multimap<std::string, std::size_t> positions_by_key_;
  std::vector<ColumnProfile> profiles_;
  std::vector<std::optional<ColumnRole>> roles_;
  Positions assignment_order_;
};

/// The names among the column flags' values, as `make_name_key` gives them.
std::vector<std::string> get_requested_names(const InputOptions& options);

/// Whether `row` is a comment, or has far fewer cells than the table.
bool is_narrow_row(const Row& row, const TableSample& sample);

/// Whether `row` is `0,1,2,...`, which pandas writes for columns without names. An index column may precede
/// it.
bool is_column_index_row(const Row& row);
/// From this width on, such a row is too improbable as a record.
inline constexpr std::size_t min_evident_index_row_width = 4;

}  // namespace cli
