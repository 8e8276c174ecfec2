// Results go to standard output, and notes and progress to standard error.
#pragma once

#include <string>
#include <string_view>

namespace cli {

/// SIGINT and SIGTERM then clear the progress line, and a write past the file size limit is an error, not a
/// signal.
void install_signal_handlers();

/// Defers SIGINT and SIGTERM during its lifetime, so that they leave no temporary file behind.
class SignalDeferral {
 public:
  SignalDeferral();
  SignalDeferral(const SignalDeferral&) = delete;
  SignalDeferral& operator=(const SignalDeferral&) = delete;
  ~SignalDeferral();
};

/// Writes and flushes. A closed pipe exits with success; any other failure throws.
void print_result(std::string_view text);
void print_to_standard_error(std::string_view text);
/// A line on standard error, after the program's name.
void print_note(std::string_view text);

/// Whether standard error is a terminal and the progress line is due for an update.
bool is_progress_due();
void print_progress(const std::string& text);

}  // namespace cli
