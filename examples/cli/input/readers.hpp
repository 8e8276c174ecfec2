// The reader of each format. open.cpp selects among them.
#pragma once

#include "input/buffered_input.hpp"

namespace cli {

/// With `is_bare`, every line is a record, even an empty one, and is available as soon as it arrives.
std::unique_ptr<RecordReader> make_libsvm_reader(LineReader lines, const ReadRequest& request, bool is_bare);
/// Throws `FileError` if the buffered rows use the other index base than the model's training data.
void check_index_base(const BufferedInput& input, const ReadRequest& request);

std::unique_ptr<RecordReader> make_bare_document_reader(LineReader lines);
std::unique_ptr<RecordReader> make_fasttext_reader(LineReader lines, const ReadRequest& request);

/// CSV, TSV and `label<TAB>text` lines.
std::unique_ptr<RecordReader> make_table_reader(BufferedInput input, const ReadRequest& request);

/// If labels are not needed, `root` may also be the file of one document.
std::unique_ptr<RecordReader> make_directory_reader(const std::filesystem::path& root,
                                                    const ReadRequest& request);

/// Whether `line` has a fastText label that is not a cell of a table.
bool resembles_fasttext(std::string_view line);

}  // namespace cli
