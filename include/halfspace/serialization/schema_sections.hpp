// The TABL and LSVM sections, which describe the file that a model was trained on.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "halfspace/data/libsvm_schema.hpp"
#include "halfspace/serialization/fields.hpp"
#include "halfspace/table/schema.hpp"

namespace halfspace::detail {

inline void check_schema(const TableSchema& schema) {
  std::vector<bool> is_listed(schema.columns.size());
  for (const TableColumn& column : schema.columns) {
    require(column.position >= 0 && column.position < std::ssize(is_listed) &&
                !is_listed[to_size(column.position)],
            "the table schema's column position {} is repeated or not in [0, {})", column.position,
            is_listed.size());
    is_listed[to_size(column.position)] = true;
  }
  require(schema.find_positions(ColumnRole::label).size() <= 1, "the table schema has several label columns");
  require(schema.decimal_mark.value_or('.') == '.' || schema.decimal_mark == ',',
          "the table schema's decimal_mark is neither a point nor a comma");
}

inline void write_table_section(FieldWriter& out, const TableSchema& schema) {
  out.write_byte(schema.delimiter);
  out.write_byte(schema.is_quoted);
  out.write_byte(schema.has_header);
  out.write_byte(schema.decimal_mark.value_or('\0'));
  out.write_byte(schema.has_thousands_separators);
  out.write_count(schema.columns.size());
  for (const TableColumn& column : schema.columns) {
    out.write_count(column.position);
    out.write_string(column.name);
    out.write_byte(column.role);
  }
}

inline TableSchema read_table_section(FieldReader& in) {
  constexpr std::size_t min_column_bytes = 9;
  TableSchema schema{in.read_number<char>(), in.read_enum(true), in.read_enum(true)};
  if (const char mark = in.read_number<char>(); mark != '\0') schema.decimal_mark = mark;
  schema.has_thousands_separators = in.read_enum(true);
  for (Index remaining = in.read_count(min_column_bytes); remaining > 0; --remaining) {
    schema.columns.push_back(
        {in.read_number<std::int32_t>(), std::string(in.read_string()), in.read_enum(ColumnRole::numeric)});
  }
  return schema;
}

inline void check_schema(const LibsvmSchema& schema) {
  require(schema.first_column >= 0 && schema.first_column <= schema.index_base && schema.index_base <= 1,
          "the LIBSVM schema has index_base {} and first_column {}; expected 0 <= first_column <= index_base "
          "<= 1",
          schema.index_base, schema.first_column);
  const auto check_count = [&](std::int64_t count) {
    require(count >= 0 && count <= schema.row_count,
            "the LIBSVM schema counts {} entries in a column of {} rows", count, schema.row_count);
  };
  check_count(schema.default_count);
  for (const auto& [column, count] : schema.column_counts) check_count(count);
}

inline void write_libsvm_section(FieldWriter& out, const LibsvmSchema& schema) {
  out.write_byte(schema.index_base);
  out.write_byte(schema.first_column);
  out.write_number(schema.row_count);
  out.write_number(schema.default_count);
  out.write_count(schema.column_counts.size());
  for (const auto& [column, count] : schema.column_counts) {
    out.write_number<std::int32_t>(column);
    out.write_number(count);
  }
}

inline LibsvmSchema read_libsvm_section(FieldReader& in) {
  LibsvmSchema schema{.index_base = in.read_enum(1),
                      .first_column = in.read_enum(1),
                      .row_count = in.read_number<std::int64_t>(),
                      .default_count = in.read_number<std::int64_t>()};
  for (Index remaining = in.read_count(sizeof(std::int32_t) + sizeof(std::int64_t)); remaining > 0;
       --remaining) {
    const auto column = in.read_number<std::int32_t>();
    schema.column_counts[column] = in.read_number<std::int64_t>();
  }
  return schema;
}

}  // namespace halfspace::detail
