// Finds the titles and the header of a table that a trained model reads.
#pragma once

#include "input/table/trained_schema.hpp"

namespace cli {

/// A row that contains one of the model's classes is a record, unless it is the header of the training data.
Preamble match_preamble(const TableSample& sample, const TrainedSchema& trained, const InputOptions& options);

}  // namespace cli
