// The bytes before the first form feed are training data, and those after it are a query. Each is either
// rejected or read as a table in which every row is counted. An inferred schema round-trips through a
// model file, and can be applied.
#include <cstdlib>
#include <halfspace/serialization/save_load.hpp>
#include <sstream>

#include "input/readers.hpp"

namespace {

/// The schema with which all of `content` was read, or nothing if it was rejected.
std::optional<halfspace::TableSchema> read_table(std::string_view content, const cli::ReadRequest& request) {
  std::istringstream stream{std::string(content)};
  try {
    const auto reader = cli::make_table_reader(
        {halfspace::make_byte_source(stream, "table"), "table", request.options}, request);
    halfspace::Index record_count = 0;
    while (reader->read_record()) ++record_count;
    const cli::RowCounts counts = reader->get_row_counts();
    const bool has_one_line_per_row =
        !content.contains('"') && !content.contains('\r') && content.ends_with('\n');
    if (counts.records != record_count ||
        (has_one_line_per_row &&
         counts.records + counts.headers + counts.titles + counts.empty != std::ranges::count(content, '\n')))
      std::abort();
    return reader->get_table_schema();
  } catch (const halfspace::FileError&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string_view input(bytes, size);
  const std::string_view training = input.substr(0, input.find('\f'));
  const auto schema = read_table(training, {});
  if (!schema) return 0;
  const halfspace::Index feature_count = std::ssize(schema->find_positions(halfspace::ColumnRole::numeric));
  if (feature_count > 0) {
    std::stringstream file;
    using File = halfspace::ModelFile<double, int>;
    halfspace::save(File{.linear = halfspace::LinearModel<double, int>::zero({0, 1}, feature_count),
                         .table_schema = schema},
                    file);
    if (halfspace::load<File>(file).table_schema != schema) std::abort();
  }
  cli::ModelInput model{
      feature_count > 0 ? cli::InputKind::numeric : cli::InputKind::text, feature_count, {"0", "1", "a"}};
  for (const auto& stored_schema : {schema, {}}) {
    model.table_schema = stored_schema;
    for (const bool needs_labels : {false, true})
      read_table(input.substr(std::min(training.size() + 1, size)), {{}, model, needs_labels});
  }
  return 0;
}
