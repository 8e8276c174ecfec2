// The flags of `train` and `validate`.
#pragma once

#include <CLI/CLI.hpp>

#include "options/arguments.hpp"

namespace cli {

void add_training_flags(CLI::App& app, TrainArguments& arguments);

/// Call after parsing. Throws `UsageError` for a flag that does not apply to the selected trainer.
void check_training_flags(const CLI::App& app, TrainArguments& arguments);

}  // namespace cli
