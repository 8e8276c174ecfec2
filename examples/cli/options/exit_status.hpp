// The program's exit statuses.
#pragma once

#include <stdexcept>

namespace cli {

enum class ExitStatus {
  success = 0,
  invalid_input = 1,
  invalid_usage = 2,
  not_separable = 3,
  not_converged = 4
};

/// An invalid command line. Some are detected only after the data is open.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cli
