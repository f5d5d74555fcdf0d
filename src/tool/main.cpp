#include <cstdio>
#include <exception>

#include "tool/command.hpp"
#include "tool/command_line.hpp"
#include "tool/platform/platform.hpp"

int main(int argc, char** argv) {
  using namespace cuweld::tool;
  try {
    return run_command_line(start_up(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cuweld: error: %s\n", error.what());
    return kExitBadInput;
  }
}
