// Properties of table input, on thousands of generated tables.
#include "cli/input/table_generator.hpp"
#include "input/dataset.hpp"
#include "input/readers.hpp"

namespace {

struct ReadResult {
  std::vector<GeneratedRecord> records;
  std::optional<hs::TableSchema> schema;
};

std::unique_ptr<cli::RecordReader> open_table(std::istream& stream, const cli::ReadRequest& request) {
  return cli::make_table_reader({hs::make_byte_source(stream, "table"), "table", request.options}, request);
}

ReadResult read_training_table(const std::string& content, const cli::InputOptions& options) {
  std::istringstream stream(content);
  const cli::ReadRequest request{options};
  const cli::Dataset dataset(*open_table(stream, request), "table", options);
  ReadResult result{{}, dataset.table_schema};
  for (std::size_t i = 0; i < dataset.y.size(); ++i) {
    GeneratedRecord& record =
        result.records.emplace_back(dataset.classes[static_cast<std::size_t>(dataset.y[i])]);
    if (dataset.kind == cli::InputKind::text) record.text = dataset.documents[i];
    for (Index j = 0; j < dataset.X.cols(); ++j)
      record.values.push_back(dataset.X.coeff(static_cast<Index>(i), j));
  }
  return result;
}

/// Sets the first flag that `message` names and that is not yet set, to its true value.
bool set_named_flag(const std::string& message, const GeneratedTable& table, cli::InputOptions& options) {
  if (message.contains("--header") && !options.has_header) {
    options.has_header = table.has_header;
  } else if (message.contains("--label-column") && options.label_column.empty()) {
    options.label_column = std::to_string(table.label_position + 1);
  } else if (message.contains("--text-column") && table.is_text && options.text_columns.empty()) {
    options.text_columns = {std::to_string(table.get_text_position() + 1)};
  } else if (message.contains("--delimiter") && !options.delimiter) {
    options.delimiter = table.delimiter;
  } else if (message.contains("--literal-labels") && !options.literal_labels) {
    options.literal_labels = true;
  } else {
    return false;
  }
  return true;
}

/// Reads the table as a user would, adding the flags that the errors name.
ReadResult read_with_named_flags(const GeneratedTable& table, const std::string& content, int& flag_count) {
  for (cli::InputOptions options;; ++flag_count) {
    try {
      return read_training_table(content, options);
    } catch (const hs::FileError& error) {
      if (!set_named_flag(error.what(), table, options)) throw;
    }
  }
}

}  // namespace

TEST_CASE("A table gives exactly its records, or an error that names a flag that works") {
  constexpr int table_count = 4000;
  int flag_count = 0;
  for (int seed = 1; seed <= table_count; ++seed) {
    GeneratedTable table(seed);
    const std::string content = table.format_file();
    CAPTURE(seed, content);
    ReadResult result;
    CHECK_NOTHROW(result = read_with_named_flags(table, content, flag_count));
    CHECK((result.records == table.records));
  }
  CHECK(flag_count < table_count / 5);
}

TEST_CASE("A record is read the same in every batch") {
  for (int seed = 1; seed <= 1000; ++seed) {
    GeneratedTable table(seed);
    int flag_count = 0;
    const ReadResult training = read_with_named_flags(table, table.format_file(), flag_count);
    cli::ReadRequest request{
        {}, cli::ModelInput{table.is_text ? cli::InputKind::text : cli::InputKind::numeric}, false};
    request.model->table_schema = training.schema;
    for (const GeneratedRecord& record : table.records) {
      if (!std::ranges::contains(request.model->classes, record.label))
        request.model->classes.push_back(record.label);
    }
    RandomGenerator generator(seed);
    for (const int batch_size : {1, 1, 2, 5}) {
      const bool has_label = generator.bernoulli(0.5);
      const bool has_header = table.has_header && generator.bernoulli(0.5);
      std::string content = has_header ? table.format_header(has_label) : "";
      std::vector<GeneratedRecord> expected;
      while (std::ssize(expected) < batch_size) {
        const auto index = static_cast<std::size_t>(generator.uniform_index(std::ssize(table.records)));
        // Without a label, a column name in the first row is the header.
        if (content.empty() && !has_label &&
            (table.records[index].text == "text" || table.records[index].text == "review"))
          continue;
        content += table.format_record(index, has_label);
        expected.push_back({"", table.records[index].text, table.records[index].values});
      }
      CAPTURE(seed, content);
      std::istringstream stream(content);
      std::vector<GeneratedRecord> actual;
      const auto read_batch = [&] {
        const auto reader = open_table(stream, request);
        while (const auto record = reader->read_record())
          actual.push_back({"", std::string(record->text), {record->values.begin(), record->values.end()}});
      };
      CHECK_NOTHROW(read_batch());
      CHECK((actual == expected));
    }
  }
}
