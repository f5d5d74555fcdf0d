// The audit of a DLL that code from another compiler is to call.

#include "tool/audit/audit.hpp"
#include "tool/command.hpp"
#include "tool/json.hpp"
#include "tool/link/dll.hpp"

namespace cuweld::tool {

int audit_c_interface(const AuditOptions& options) {
  Diagnostics found;
  for (const std::string& name : options.arguments) {
    if (auto diagnostic = Dll(name).cxx_exports(Severity::error)) found.push_back(*diagnostic);
  }
  drop_ignored(found, options.ignore);
  if (options.json) {
    print_json({{"diagnostics", found}});
  } else {
    print_diagnostics(found);
  }
  return has_errors(found) ? kExitProblemFound : kExitFine;
}

}  // namespace cuweld::tool
