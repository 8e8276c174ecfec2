#include "input/table/trained_schema.hpp"

#include <algorithm>
#include <ranges>

#include "input/strings.hpp"

namespace cli {
namespace {

/// The schema of a model that stores none: from the column names of format 1, or else the inputs alone.
TableSchema reconstruct_schema(const ModelInput& model) {
  const bool is_text = model.kind == InputKind::text;
  const ColumnRole role = is_text ? ColumnRole::text : ColumnRole::numeric;
  const auto is_unnamed = [](const std::string& name) { return halfspace::parse_integer(name).has_value(); };
  TableSchema schema{.delimiter = is_text ? '\t' : ','};
  schema.has_header =
      !model.input_names.empty() && !(is_text && std::ranges::all_of(model.input_names, is_unnamed));
  const Index input_count = !model.input_names.empty() ? std::ssize(model.input_names)
                            : is_text ? 1
                                      : model.feature_count - model.libsvm_schema.first_column;
  const Index label_number = halfspace::parse_integer(model.label_name).value_or(is_text ? 1 : 0);
  const bool has_label_position = label_number >= 1 && label_number <= input_count + 1;
  if (has_label_position)
    schema.columns.push_back(
        {label_number - 1, schema.has_header ? model.label_name : "", ColumnRole::label});
  for (Index k = 0; k < input_count; ++k) {
    schema.columns.push_back({k + (has_label_position && k + 1 >= label_number ? 1 : 0),
                              schema.has_header ? model.input_names[static_cast<std::size_t>(k)] : "", role});
  }
  return schema;
}

}  // namespace

TrainedSchema::TrainedSchema(const ModelInput& model)
    : schema(model.table_schema ? *model.table_schema : reconstruct_schema(model)),
      classes(model.classes),
      input_role(model.kind == InputKind::text ? ColumnRole::text : ColumnRole::numeric) {
  for (const TableColumn& column : schema.columns) {
    if (column.role == input_role) inputs.push_back(column);
  }
}

bool TrainedSchema::is_class(std::string_view cell) const {
  return !cell.empty() && classes.find_index(remove_fasttext_prefix(cell));
}

std::vector<TableColumn> TrainedSchema::get_columns(std::size_t width) const {
  std::vector<TableColumn> columns = schema.columns;
  const auto label = std::ranges::find(columns, ColumnRole::label, &TableColumn::role);
  if (width + 1 == columns.size() && label != columns.end()) {
    const Index label_position = label->position;
    columns.erase(label);
    for (TableColumn& column : columns) column.position -= column.position > label_position ? 1 : 0;
  }
  if (columns.size() != width) columns.clear();
  return columns;
}

bool TrainedSchema::is_header(const Row& row) const {
  const std::vector<TableColumn> columns = get_columns(row.size());
  return schema.has_header && !columns.empty() &&
         std::ranges::all_of(columns, [&](const TableColumn& column) {
           return equals_ignoring_case(row[static_cast<std::size_t>(column.position)], column.name);
         });
}

}  // namespace cli
