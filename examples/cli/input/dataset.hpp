// Training data in memory.
#pragma once

#include <cstdint>
#include <halfspace/matrix/sparse_rows_builder.hpp>

#include "input/record_reader.hpp"

namespace cli {

struct Dataset {
  /// Reads every record. Throws `FileError` on a suspicious label, or if there are fewer than two classes.
  Dataset(RecordReader& reader, const std::string& name, const InputOptions& options);

  InputKind kind;
  std::optional<halfspace::TableSchema> table_schema;
  std::vector<std::string> documents;
  halfspace::SparseRows<double> X;
  std::vector<int> y;                ///< Indices into `classes`.
  std::vector<std::string> classes;  ///< Sorted, numerically if they are all integers.
  std::optional<std::vector<std::int64_t>> integer_classes;
  RowCounts row_counts;
  std::vector<std::string> notes;  ///< Warnings about classes with few rows.
};

}  // namespace cli
