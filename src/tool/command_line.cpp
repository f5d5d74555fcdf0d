#include "tool/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "tool/audit/cli.hpp"
#include "tool/cmake_dir/cli.hpp"
#include "tool/command.hpp"
#include "tool/doctor/cli.hpp"
#include "tool/explain/cli.hpp"
#include "tool/implib/cli.hpp"
#include "tool/imports/cli.hpp"
#include "tool/new/cli.hpp"
#include "tool/run/cli.hpp"
#include "tool/run/debug/cli.hpp"
#include "tool/upgrade/cli.hpp"
#include "tool/wheels/cli.hpp"
#include "tool/windows/cli.hpp"

namespace cuweld::tool {

int run_command_line(std::vector<std::string> arguments) {
  CLI::App app("Turns C++ and CUDA sources into a Python extension that imports.", "cuweld");
  app.set_version_flag("--version", "cuweld " CUWELD_VERSION);
  app.require_subcommand(0, 1);
  // On Windows CLI11 would take a linker flag or a path such as /MD for one of our options.
  app.allow_windows_style_options(false);

  // CLI11 would rewrite words such as [a,b], so it never sees those of a command to run.
  const std::string first = arguments.empty() ? "" : arguments[0];
  const bool runs = first == "run" || first == "debug" || first == "audit";
  const auto dashes = runs ? std::find(arguments.begin(), arguments.end(), "--") : arguments.end();
  const std::vector<std::string> after_dashes(dashes, arguments.end());
  arguments.erase(dashes, arguments.end());

  Action action;
  add_new_command(app, action);
  add_upgrade_command(app, action);
  add_audit_command(app, action, after_dashes);
  add_explain_command(app, action);
  add_doctor_command(app, action);
  add_implib_command(app, action);
  add_windows_command(app, action);
  add_wheels_command(app, action);
  add_run_command(app, action, after_dashes);
#ifdef CUWELD_WITH_DEBUGGER
  add_debug_command(app, action, after_dashes);
#endif
  add_cmake_dir_command(app, action);
  add_imports_command(app, action);

  try {
    std::reverse(arguments.begin(), arguments.end());  // CLI11 reads from the back.
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitFine : kExitBadInput;
  }
  if (action) return action();
  std::fputs(app.help().c_str(), stderr);
  return kExitBadInput;
}

}  // namespace cuweld::tool
