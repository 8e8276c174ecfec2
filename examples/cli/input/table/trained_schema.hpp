// What a model records about the table on which it was trained.
#pragma once

#include "input/labels.hpp"
#include "input/table/table_layout.hpp"

namespace cli {

using halfspace::TableColumn;

struct TrainedSchema {
  /// Reconstructs the schema if `model` stores none. Holds a view of the classes of `model`.
  explicit TrainedSchema(const ModelInput& model);

  [[nodiscard]] bool is_class(std::string_view cell) const;
  /// The training columns as a table of `width` columns has them: all, or all but the label. Empty for
  /// another width.
  [[nodiscard]] std::vector<TableColumn> get_columns(std::size_t width) const;
  /// Whether `row` is the header of the training data, with or without the label.
  [[nodiscard]] bool is_header(const Row& row) const;

  TableSchema schema;
  ClassLookup classes;
  ColumnRole input_role;            ///< `text` or `numeric`.
  std::vector<TableColumn> inputs;  ///< In the model's order.
};

}  // namespace cli
