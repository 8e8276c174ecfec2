// The destination of `train -o`.
#pragma once

#include <halfspace/serialization/save_load.hpp>

#include "input/dataset.hpp"
#include "options/arguments.hpp"
#include "output/terminal.hpp"

namespace cli {

/// `arguments.output`, with `-` as /dev/stdout.
std::filesystem::path get_output_path(const TrainArguments& arguments);

/// Throws if the output is not writable, is one of the inputs, or is a terminal.
void check_output_path(const TrainArguments& arguments);

/// Saves a model whose classes are indices into `dataset.classes`, with the schema of the training data.
/// Returns its size in bytes.
template <class Scalar>
std::uint64_t save_model(const TrainArguments& arguments, const Dataset& dataset,
                         const std::optional<halfspace::TfidfModel<Scalar>>& tfidf,
                         const halfspace::LinearModel<Scalar, int>& model);

}  // namespace cli
