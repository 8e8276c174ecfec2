// The layout of a delimited table: inferred once from the training file, and stored in the model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfspace/base/config.hpp"

namespace halfspace {

enum class ColumnRole { ignored, label, text, numeric };

struct TableColumn {
  Index position = 0;  ///< Zero-based.
  std::string name{};  ///< Empty if the table has no header.
  ColumnRole role = ColumnRole::ignored;

  bool operator==(const TableColumn&) const = default;
};

struct TableSchema {
  char delimiter = '\t';
  bool is_quoted = false;  ///< As in RFC 4180. Otherwise a quotation mark is an ordinary character.
  bool has_header = false;
  std::optional<char> decimal_mark{};  ///< '.' or ',', if the table or the user determined it.
  bool has_thousands_separators = false;
  /// Every column once. Text and numeric columns are in the order in which the model reads them.
  std::vector<TableColumn> columns{};

  /// The positions of the columns that have `role`, in the order of `columns`.
  [[nodiscard]] std::vector<Index> find_positions(ColumnRole role) const {
    std::vector<Index> positions;
    for (const TableColumn& column : columns) {
      if (column.role == role) positions.push_back(column.position);
    }
    return positions;
  }

  bool operator==(const TableSchema&) const = default;
};

}  // namespace halfspace
