// Finds the titles and the header of training data.
#pragma once

#include "input/table/table_layout.hpp"

namespace cli {

/// A row is a record unless there is evidence against it. `input` is completely buffered. Throws `FileError`
/// if a row could be either a header or a record.
Preamble infer_preamble(const BufferedInput& input, const TableSample& sample, const InputOptions& options);

}  // namespace cli
