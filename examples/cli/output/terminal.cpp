#include "output/terminal.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <halfspace/io/files.hpp>

#include "options/exit_status.hpp"

namespace cli {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::string_view erase_line = "\r\x1b[K";

/// A job that ends sooner shows no progress.
constexpr std::chrono::milliseconds first_progress_delay{400};
constexpr std::chrono::milliseconds progress_interval{100};

std::atomic<bool> is_progress_visible = false;
std::atomic<bool> is_deferring_signals = false;
std::atomic<int> deferred_signal = 0;
const Clock::time_point start_time = Clock::now();
std::atomic<Clock::duration> next_progress_time = Clock::duration(first_progress_delay);

void clear_progress() {
  if (is_progress_visible.exchange(false))
    std::ignore = ::write(STDERR_FILENO, erase_line.data(), erase_line.size());
}

extern "C" void handle_interrupt(int signal) {
  deferred_signal = signal;
  if (is_deferring_signals) return;
  clear_progress();
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

}  // namespace

void install_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, handle_interrupt) == SIG_IGN) std::ignore = std::signal(signal, SIG_IGN);
  }
#ifdef SIGXFSZ
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
#endif
}

SignalDeferral::SignalDeferral() { is_deferring_signals = true; }
SignalDeferral::~SignalDeferral() {
  is_deferring_signals = false;
  if (deferred_signal != 0) handle_interrupt(deferred_signal);
}

void print_result(std::string_view text) {
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) std::_Exit(std::to_underlying(ExitStatus::success));
  throw halfspace::make_io_error("write", "standard output", errno);
}

void print_to_standard_error(std::string_view text) {
  clear_progress();
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_note(std::string_view text) { print_to_standard_error(std::format("halfspace: {}\n", text)); }

bool is_progress_due() {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  return is_terminal && Clock::now() - start_time >= next_progress_time.load();
}

void print_progress(const std::string& text) {
  next_progress_time = Clock::now() - start_time + progress_interval;
  is_progress_visible = true;
  std::ignore = std::fputs(std::format("{}{}", erase_line, text).c_str(), stderr);
}

}  // namespace cli
