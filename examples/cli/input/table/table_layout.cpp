#include "input/table/table_layout.hpp"

#include <algorithm>

#include "input/strings.hpp"
#include "input/table/numbers.hpp"

namespace cli {

ColumnAssignment::ColumnAssignment(const std::string& file_name, const TableSample& sample, Preamble preamble,
                                   const InputOptions& options)
    : file_name_(file_name), dialect_(sample.dialect), has_header_(preamble.header_count > 0) {
  if (has_header_) names_ = sample.rows[preamble.title_count];
  const auto records = std::span(sample.rows).subspan(preamble.get_row_count());
  profiles_ = profile_columns(records, std::max(sample.width, names_.size()));
  // R omits the header cell above its row names.
  if (has_header_ && names_.size() + 1 == sample.width && profiles_.back().filled_count > 0 &&
      profiles_[0].count_distinct() == profiles_[0].filled_count)
    names_.insert(names_.begin(), "");
  names_.resize(profiles_.size());
  roles_.resize(profiles_.size());
  for (std::size_t position = 0; position < names_.size(); ++position) {
    if (!names_[position].empty()) positions_by_key_.emplace(make_name_key(names_[position]), position);
  }

  for (const std::string& value : options.ignored_columns)
    assign_role(find_by_flag(value, "--ignore-column"), ColumnRole::ignored);
  for (const std::string& value : options.text_columns)
    assign_role(find_by_flag(value, "--text-column"), ColumnRole::text);
  if (!options.label_column.empty())
    assign_role(find_by_flag(options.label_column, "--label-column"), ColumnRole::label);
}

bool ColumnAssignment::has_role(ColumnRole role) const {
  return std::ranges::contains(roles_, std::optional(role));
}

Positions ColumnAssignment::find_unassigned(const std::function<bool(std::size_t)>& predicate) const {
  Positions positions;
  for (std::size_t position = 0; position < roles_.size(); ++position) {
    if (!roles_[position] && (!predicate || predicate(position))) positions.push_back(position);
  }
  return positions;
}

std::optional<std::size_t> ColumnAssignment::find_by_name(const std::string& name) const {
  const auto [first, last] = positions_by_key_.equal_range(make_name_key(name));
  if (first == last) return std::nullopt;
  if (std::next(first) == last) return first->second;
  if (std::ranges::count(names_, name) != 1)
    throw_error(std::format("several columns are named {}", quote_text(name)));
  return std::ranges::find(names_, name) - names_.begin();
}

std::size_t ColumnAssignment::find_by_flag(const std::string& value, std::string_view flag) const {
  const auto number = halfspace::parse_integer(value).value_or(0);
  if (number >= 1 && std::cmp_less_equal(number, get_width())) return static_cast<std::size_t>(number - 1);
  if (const auto position = find_by_name(value)) return *position;
  throw_error(std::format("{} selects the column {}, which does not exist", flag, quote_text(value)));
}

void ColumnAssignment::assign_role(std::size_t position, ColumnRole role) {
  if (roles_[position] == ColumnRole::ignored && role == ColumnRole::ignored) return;
  if (roles_[position]) throw_error(std::format("column {} cannot have two roles", position + 1));
  roles_[position] = role;
  assignment_order_.push_back(position);
}

TableSchema ColumnAssignment::build_schema() const {
  TableSchema schema{dialect_.delimiter, dialect_.is_quoted, has_header_};
  Positions order = assignment_order_;
  order.append_range(find_unassigned());
  for (const std::size_t position : order)
    schema.columns.push_back(
        {static_cast<Index>(position), names_[position], roles_[position].value_or(ColumnRole::ignored)});
  return schema;
}

void ColumnAssignment::throw_error(const std::string& cause) const {
  constexpr std::size_t max_listed_columns = 30;
  std::string message = std::format("{}: {}. The columns are:", file_name_, cause);
  for (std::size_t position = 0; position < get_width(); ++position) {
    if (position >= max_listed_columns && position + 1 < get_width()) continue;
    const auto& values = profiles_[position].value_counts;
    message += std::format("\n  {}{}: ", position + 1,
                           names_[position].empty() ? "" : " " + quote_text(names_[position]));
    message += values.empty() ? "empty"
                              : std::format("{} value(s), such as {}", values.size(),
                                            quote_text(std::ranges::min_element(values)->first));
  }
  throw FileError(message);
}

std::vector<std::string> get_requested_names(const InputOptions& options) {
  std::vector<std::string> values{options.label_column};
  for (const auto* list : {&options.text_columns, &options.ignored_columns, &options.kept_columns})
    values.append_range(*list);
  std::erase_if(values,
                [](const std::string& value) { return value.empty() || halfspace::parse_integer(value); });
  for (std::string& value : values) value = make_name_key(value);
  return values;
}

bool is_narrow_row(const Row& row, const TableSample& sample) {
  const Index filled_count = count_filled_cells(row);
  if (row[0].starts_with('#') && row.size() != sample.width) return true;
  if (std::ranges::any_of(row, is_number) && (filled_count == 1 || is_number(row[0]))) return false;
  if (filled_count == 1 && row.size() < sample.width) return true;
  const Index wider_row_count = std::ranges::count_if(
      sample.rows, [&](const Row& other) { return count_filled_cells(other) > 2 * filled_count; });
  return 2 * wider_row_count > std::ssize(sample.rows);
}

bool is_column_index_row(const Row& row) {
  const std::size_t first = row[0].empty() ? 1 : 0;
  for (std::size_t position = first; position < row.size(); ++position) {
    if (row[position] != std::to_string(position - first)) return false;
  }
  return row.size() >= first + 2;
}

}  // namespace cli
