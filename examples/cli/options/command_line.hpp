// The program's entry point: parses the command line, runs the subcommand and reports its errors.
#pragma once

#include "options/exit_status.hpp"

namespace cli {

ExitStatus run_command_line(int argc, char** argv);

}  // namespace cli
