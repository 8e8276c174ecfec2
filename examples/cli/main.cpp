#include <utility>

#include "options/command_line.hpp"
#include "output/terminal.hpp"

int main(int argc, char** argv) {
  cli::install_signal_handlers();
  return std::to_underlying(cli::run_command_line(argc, argv));
}
