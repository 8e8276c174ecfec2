// The subcommands. Each throws `UsageError` or one of the library's exceptions.
#pragma once

#include "options/arguments.hpp"
#include "options/exit_status.hpp"

namespace cli {

/// Cross-validates instead if `arguments.output` is empty.
ExitStatus run_train(const TrainArguments& arguments);
ExitStatus run_predict(const ModelArguments& arguments);
ExitStatus run_evaluate(const ModelArguments& arguments);
ExitStatus run_inspect(const ModelArguments& arguments);

/// A built-in tokenizer or ICU's.
std::optional<halfspace::Tokenizer> find_tokenizer(std::string_view name);

}  // namespace cli
