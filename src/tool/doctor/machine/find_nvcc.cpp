#include "tool/doctor/machine/find_nvcc.hpp"

#include <algorithm>
#include <functional>
#include <string>

#include "tool/data.hpp"
#include "tool/find_program.hpp"
#include "tool/json.hpp"
#include "tool/platform/platform.hpp"

namespace cuweld::tool::doctor {
namespace {

Paths folders_called(const std::string& name, const std::optional<Python>& python) {
  if (name == "python_prefix") return python ? Paths{python->prefix} : Paths();
  if (name == "python_site_dirs") return python ? python->search_path : Paths();
  return folders_in(name);
}

// `name` may end in a *.
Paths entries_called(const fs::path& folder, std::string_view name) {
  if (!name.ends_with('*')) return {folder / to_path(name)};
  name.remove_suffix(1);
  Paths entries = list_folder(folder, name);
  std::ranges::stable_sort(entries, std::greater(), [](const fs::path& entry) {
    const std::string text = to_utf8(entry.filename());
    return std::pair(first_number(text), first_version(text));
  });
  return entries;
}

Paths expand_place(const std::string& place, const std::optional<Python>& python) {
  if (!place.starts_with('<')) return {to_path(place)};
  const std::size_t end = place.find('>');
  Paths folders = folders_called(place.substr(1, end - 1), python);
  for (const std::string& name : split(place.substr(end + 1), "/")) {
    if (name.empty()) continue;
    Paths below;
    for (const fs::path& folder : folders) {
      for (const fs::path& entry : entries_called(folder, name)) below.push_back(entry);
    }
    folders = below;
  }
  return folders;
}

bool is_program(const fs::path& path) {
  return is_file(path) && (kOnWindows || (fs::status(path).permissions() & fs::perms::owner_exec) !=
                                             fs::perms::none);
}

}  // namespace

const char* variable_that_names_nvcc() {
  for (const char* variable : {"CUDACXX", "CUDAToolkit_ROOT"}) {
    if (!get_env(variable).value_or("").empty()) return variable;
  }
  return nullptr;
}

std::optional<fs::path> find_nvcc(const std::optional<Python>& python) {
  if (const std::string command = get_env("CUDACXX").value_or(""); !command.empty()) {
    // Arguments may follow the program.
    const std::string name = is_file(to_path(command)) ? command : split(command, " ").front();
    return is_program(to_path(name)) ? to_path(name) : find_program(name);
  }
  const auto places = parse_json(data_file("nvcc-places.json"));
  for (const auto& place :
       places.at(variable_that_names_nvcc() ? "in_named_toolkit" : "by_default")) {
    for (const fs::path& folder : expand_place(place.get<std::string>(), python)) {
      const fs::path nvcc = folder / (kOnWindows ? "nvcc.exe" : "nvcc");
      if (is_program(nvcc)) return nvcc;
    }
  }
  return std::nullopt;
}

}  // namespace cuweld::tool::doctor
