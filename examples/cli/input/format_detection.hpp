// Detection of a file's format from its first lines.
#pragma once

#include "input/buffered_input.hpp"

namespace cli {

/// `Format::libsvm`, `Format::fasttext` or `Format::table`. Throws `FileError` for a known format that is not
/// supported. `extension` is that of the file's name.
Format detect_format(const BufferedInput& input, std::string_view extension, const ReadRequest& request);

}  // namespace cli
