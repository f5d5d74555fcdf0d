#include "tool/implib/implib.hpp"

#include <algorithm>
#include <cstdio>

#include "binary/archive.hpp"
#include "binary/coff.hpp"
#include "tool/catalogue.hpp"
#include "tool/command.hpp"
#include "tool/files.hpp"
#include "tool/implib/librarian.hpp"
#include "tool/json.hpp"
#include "tool/link/dll.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace {

std::string symbol_of(const binary::PeExport& entry) {
  return entry.name.empty() ? "ordinal_" + std::to_string(entry.ordinal) : std::string(entry.name);
}

// Quotes keep a name such as DATA from being read as a keyword.
std::string in_quotes(const std::string& name) {
  if (name.find_first_of("\"\r\n") != std::string::npos) {
    throw InputError("a module-definition file cannot hold the name " + name);
  }
  return '"' + name + '"';
}

std::string module_definition(const std::string& dll_name, const binary::PeFile& image) {
  std::string text = "LIBRARY " + in_quotes(dll_name) + "\nEXPORTS\n";
  for (const binary::PeExport& entry : image.exports) {
    text += "  " + in_quotes(symbol_of(entry));
    if (entry.name.empty()) text += " @" + std::to_string(entry.ordinal) + " NONAME";
    text += entry.is_data ? " DATA\n" : "\n";
  }
  return text;
}

// A slip of the hand, such as -o with the DLL's name, must lose nothing.
template <class Predicate>
void refuse_to_replace_other(const std::string& name, const char* kind, Predicate is_same_kind) {
  if (name.empty() || !fs::exists(to_path(name))) return;
  const MappedFile file(to_path(name));
  if (!file.bytes().empty() && !is_same_kind(file.bytes())) {
    throw InputError("will not replace " + name + ", which is not " + kind);
  }
}

bool is_import_library(binary::Bytes bytes) {
  return binary::is_archive(bytes) && contains(bytes.text(), ".idata$");
}

Diagnostics remarks_on(const Dll& dll, const std::string& dll_name) {
  Diagnostics found;
  if (auto diagnostic = dll.cxx_exports(Severity::warning)) found.push_back(*diagnostic);
  const std::string own_name(dll.image().export_name);
  if (!own_name.empty() && to_lower(own_name) != to_lower(dll_name)) {
    found.push_back(as_note(diagnose(
        "dll-renamed",
        dll_name + " was linked as " + own_name + "; the import library uses the present name", {},
        {{"name", dll_name}})));
  }
  return found;
}

Json exports_as_json(const binary::PeFile& image) {
  auto exports = Json::array();
  for (const binary::PeExport& entry : image.exports) {
    exports.push_back({{"name", symbol_of(entry)},
                       {"ordinal", entry.ordinal},
                       {"kind", entry.is_data ? "data" : "function"}});
  }
  return exports;
}

}  // namespace

int run_implib(const ImplibOptions& options) {
  const Dll dll(options.dll);
  const binary::PeFile& image = dll.image();
  if (image.exports.empty()) {
    throw InputError(options.dll + " exports nothing: mark its interface __declspec(dllexport)");
  }
  refuse_to_replace_other(options.output, "an import library", is_import_library);
  refuse_to_replace_other(options.definition_file, "a module-definition file",
                          [](binary::Bytes bytes) { return bytes.starts_with("LIBRARY"); });

  // The loader looks for the file's name, whatever the DLL calls itself.
  const std::string dll_name = to_utf8(to_path(options.dll).filename());
  const std::string definition = module_definition(dll_name, image);
  const fs::path librarian = find_librarian(options.tool, to_path(options.output));
  write_import_library(librarian, definition, dll_name, image.machine, to_path(options.output));
  if (!options.definition_file.empty()) write_file(to_path(options.definition_file), definition);

  Diagnostics found = remarks_on(dll, dll_name);
  drop_ignored(found, options.ignore);
  const std::string machine = binary::machine_name(image.machine);
  if (options.json) {
    print_json({{"dll", dll_name},
                {"machine", machine},
                {"output", options.output},
                {"tool", to_utf8(librarian)},
                {"exports", exports_as_json(image)},
                {"diagnostics", found}});
    return kExitFine;
  }
  const auto variables = static_cast<std::size_t>(std::count_if(
      image.exports.begin(), image.exports.end(), [](const auto& entry) { return entry.is_data; }));
  print_diagnostics(found);
  std::printf("Wrote %s for %s (%s): %s, %s\n", options.output.c_str(), dll_name.c_str(),
              machine.c_str(), counted(image.exports.size() - variables, "function").c_str(),
              counted(variables, "variable").c_str());
  return kExitFine;
}

}  // namespace cuweld::tool
