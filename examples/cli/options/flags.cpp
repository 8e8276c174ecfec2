#include "options/flags.hpp"

namespace cli {

using halfspace::quote_text;

CLI::Option* add_value_flag(CLI::App& app, const std::string& flag, const std::string& type_name,
                            const std::string& help, const FlagCallback& set_value) {
  return app.add_option_function<std::string>(flag, set_value, help)->type_name(type_name);
}

CLI::Option* add_repeatable_flag(CLI::App& app, const std::string& flag, const std::string& type_name,
                                 const std::string& help, const FlagCallback& add_value) {
  return add_value_flag(app, flag, type_name, help, add_value)->trigger_on_parse();
}

double parse_flag_number(const std::string& flag, const std::string& text, double min_value, double max_value,
                         bool is_integer) {
  const auto value = halfspace::parse_number(text);
  if (value && *value >= min_value && *value <= max_value && (!is_integer || std::trunc(*value) == *value))
    return *value;
  throw UsageError(std::format("{} takes {} in [{:g}, {:.10g}], not {}", flag,
                               is_integer ? "an integer" : "a number", min_value, max_value,
                               quote_text(text)));
}

CLI::Option* add_path_flag(CLI::App& app, const std::string& flag, std::filesystem::path& target,
                           const std::string& help) {
  return add_value_flag(app, flag, "PATH", help, [&target, flag](const std::string& text) {
    if (text.empty()) throw UsageError(flag + " is an empty path");
    target = text;
  });
}

void set_help_group(const char* name, std::initializer_list<CLI::Option*> options) {
  for (CLI::Option* option : options) option->group(name);
}

void add_input_flags(CLI::App& app, InputOptions& options) {
  const auto set_delimiter = [&options](const std::string& text) {
    const bool is_tab = text == "tab" || text == "\\t";
    if (!is_tab && (text.size() != 1 || text.find_first_of("\"\r\n") == 0))
      throw UsageError(std::format("--delimiter takes one character or 'tab', not {}", quote_text(text)));
    options.delimiter = is_tab ? '\t' : text[0];
  };
  const auto set_header = [&options](std::int64_t count) {
    if (count == 0) throw UsageError("--header and --no-header contradict each other");
    options.has_header = count > 0;
  };
  const auto add_column_list = [&app](const char* flag, std::vector<std::string>& columns, const char* help) {
    return add_repeatable_flag(app, flag, "NAME|N", help,
                               [&columns](const std::string& text) { columns.push_back(text); });
  };
  set_help_group(
      input_group,
      {
          app.add_option("--encoding", options.encoding,
                         "Such as gb18030, utf-16 or windows-1252 (default UTF-8)")
              ->type_name("NAME"),
          app.add_flag("--replace-invalid", options.replace_invalid, "Replace invalid bytes with U+FFFD"),
          app.add_option("--label-column", options.label_column, "By name, or by number from 1")
              ->type_name("NAME|N"),
          add_column_list("--text-column", options.text_columns, "Repeat it to join several"),
          add_column_list("--ignore-column", options.ignored_columns, "May be repeated"),
          add_column_list("--keep-column", options.kept_columns, "Use a column that looks like an id")
              ->excludes("--text-column"),
          app.add_flag_function("--header,!--no-header", set_header, "Whether a table has a header"),
          add_value_flag(app, "--delimiter", "CHAR", "A table's delimiter", set_delimiter),
          add_choice_flag<std::optional<char>>(app, "--decimal", options.decimal_mark,
                                               {{"point", '.'}, {"comma", ','}},
                                               "A table's decimal mark; also enables thousands separators"),
          add_number_flag(app, "--skip-lines", options.skip_lines, 0, 1e9,
                          "Skip lines at the top, such as a title"),
          app.add_flag("--literal-labels", options.literal_labels,
                       "Accept any label as it is written, such as ? or NA"),
          add_choice_flag(app, "--format", options.format,
                          {{"libsvm", Format::libsvm},
                           {"lines", Format::lines},
                           {"table", Format::table},
                           {"fasttext", Format::fasttext},
                           {"document", Format::document}},
                          "(default: detected); lines have no quoting, and a document is the whole file"),
          add_choice_flag<std::optional<int>>(app, "--index-base", options.index_base, {{"0", 0}, {"1", 1}},
                                              "The LIBSVM index of the first feature in DATA"),
          add_number_flag(app, "--max-index", options.max_index, 0, std::numeric_limits<int>::max() - 1,
                          "The highest LIBSVM index (default 134217727)"),
          add_number_flag(app, "--max-line-bytes", options.max_line_bytes, 1, 2e9,
                          "The longest record (default 256 MiB)"),
      });
}

}  // namespace cli
