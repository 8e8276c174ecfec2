// Runs the selected trainer on a data set.
#pragma once

#include "output/training_report.hpp"

namespace cli {

/// Searches for C if that is requested. Then fits and saves the model or, for `validate`, cross-validates.
TrainingResult fit_dataset(const TrainArguments& arguments, const Dataset& dataset);

}  // namespace cli
