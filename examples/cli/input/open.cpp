// Selects the reader for DATA, and rejects the flags that belong to another format.
#include "input/format_detection.hpp"
#include "input/readers.hpp"
#include "options/exit_status.hpp"

namespace cli {
namespace {

/// `description` identifies the input and its format in error messages.
void check_format_flags(const InputOptions& options, Format format, const std::string& description) {
  if ((options.max_index || options.index_base) && format != Format::libsvm) {
    throw UsageError(std::format("{} applies only to LIBSVM rows, and {}",
                                 options.max_index ? "--max-index" : "--index-base", description));
  }
  if (options.has_table_flags() && format != Format::table && format != Format::lines)
    throw UsageError(description + ", so there are no columns, header, delimiter or decimal mark to choose");
}

/// For input whose format is fixed.
void check_no_file_flags(const InputOptions& options, const std::string& description) {
  if (options.format != Format::automatic || options.skip_lines)
    throw UsageError(std::format("{}, so {} does not apply", description,
                                 options.skip_lines ? "--skip-lines" : "--format"));
}

std::unique_ptr<RecordReader> open_file(const std::filesystem::path& path, const ReadRequest& request) {
  const InputOptions& options = request.options;
  BufferedInput input(open_decoded(path, options), format_data_name(path), options);
  if (input.is_empty()) {
    if (request.needs_labels) throw FileError(input.get_name() + " is empty");
    // Both readers skip empty lines.
    return request.model->kind == InputKind::text
               ? make_fasttext_reader(std::move(input).read_all_lines(), request)
               : make_libsvm_reader(std::move(input).read_all_lines(), request, false);
  }
  const Format format = options.format == Format::automatic
                            ? detect_format(input, format_path(path.extension()), request)
                            : options.format;
  const char* format_name = format == Format::libsvm     ? "LIBSVM rows"
                            : format == Format::fasttext ? "fastText lines"
                                                         : "a table";
  check_format_flags(options, format,
                     std::format("{} is read as {} (see --format)", input.get_name(), format_name));
  if (format == Format::fasttext) return make_fasttext_reader(std::move(input).read_all_lines(), request);
  if (format != Format::libsvm) return make_table_reader(std::move(input), request);
  if (request.model && request.model->kind == InputKind::numeric) check_index_base(input, request);
  return make_libsvm_reader(std::move(input).read_all_lines(), request, false);
}

std::unique_ptr<RecordReader> open_path(const std::filesystem::path& path, const ReadRequest& request) {
  const InputOptions& options = request.options;
  if (path != "-" && std::filesystem::is_directory(path)) {
    const std::string description = format_path(path) + " is a directory";
    check_no_file_flags(options, description);
    check_format_flags(options, Format::automatic, description);
    return make_directory_reader(path, request);
  }
  if (options.format != Format::document) return open_file(path, request);
  if (request.needs_labels || options.skip_lines || path == "-")
    throw UsageError("--format document applies only to predict, on a named file and without --skip-lines");
  check_format_flags(options, options.format, format_path(path) + " is one document");
  return make_directory_reader(path, request);
}

}  // namespace

std::unique_ptr<RecordReader> open_records(const std::filesystem::path& path, const ReadRequest& request) {
  auto reader = open_path(path, request);
  if (request.model && reader->get_kind() != request.model->kind) {
    const bool expects_text = request.model->kind == InputKind::text;
    throw FileError(std::format("{} holds {}, but the model was trained on {} (see --format)",
                                format_data_name(path), expects_text ? "numbers" : "text",
                                expects_text ? "text" : "numbers"));
  }
  return reader;
}

std::unique_ptr<RecordReader> open_bare_lines(const ReadRequest& request) {
  const InputOptions& options = request.options;
  const bool is_text = request.model->kind == InputKind::text;
  const std::string description = std::format("without DATA (- for standard input) each line is a {}",
                                              is_text ? "bare document" : "LIBSVM row");
  check_no_file_flags(options, description);
  check_format_flags(options, is_text ? Format::automatic : Format::libsvm, description);
  LineReader lines(open_decoded("-", options), "standard input", options.max_line_bytes);
  return is_text ? make_bare_document_reader(std::move(lines))
                 : make_libsvm_reader(std::move(lines), request, true);
}

}  // namespace cli
