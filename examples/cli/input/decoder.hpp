// Conversion of input bytes to UTF-8.
#pragma once

#include <halfspace/io/lines.hpp>

#include "input/record_reader.hpp"

namespace cli {

using halfspace::ByteSource;
using halfspace::LineReader;

/// The file, or standard input for `-`, as UTF-8. Standard input is passed on as it arrives. Reading throws
/// `FileError` on an archive, on UTF-16 under another encoding, and on invalid bytes unless they are
/// replaced.
ByteSource open_decoded(const std::filesystem::path& path, const InputOptions& options);

/// Appends to `text` until it has at least `size` bytes. Returns false if `source` ends first.
bool read_at_least(const ByteSource& source, Index size, std::string& text);

}  // namespace cli
