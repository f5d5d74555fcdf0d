#pragma once

#include <string>
#include <vector>

namespace cuweld::tool {

// Runs the subcommand that the arguments name, and gives the exit status.
int run_command_line(std::vector<std::string> arguments);

}  // namespace cuweld::tool
