#include "tool/upgrade/first_release.hpp"

#include "tool/command.hpp"
#include "tool/data.hpp"
#include "tool/files.hpp"
#include "tool/json.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace {

std::string text_of_file(const fs::path& file) {
  return fs::is_regular_file(file) ? plain_text(read_file(file)) : "";
}

// The names that follow any of the starts, after spaces and quotes. The end of a word is no start.
std::vector<std::string> names_after(const fs::path& file, const std::vector<std::string>& starts) {
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  const std::string text = text_of_file(file) + ".";
  std::vector<std::string> names;
  for (const std::string& start : starts) {
    for (auto at = text.find(start); at != kNowhere; at = text.find(start, at)) {
      const bool is_inside_word =
          at > 0 && kLetters.find(text[at - 1]) != kNowhere && kLetters.find(start[0]) != kNowhere;
      const auto first = text.find_first_not_of(" \t\n\"", at + start.size());
      at = text.find_first_not_of(kLetters, first);
      if (at > first && !is_inside_word) names.push_back(text.substr(first, at - first));
    }
  }
  return names;
}

std::string find_package(const fs::path& project) {
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(project / "python", no_folder)) {
    if (fs::exists(entry.path() / "_import_help.py")) return to_utf8(entry.path().filename());
  }
  auto names = names_after(project / "pyproject.toml", {"\"python/", "'python/"});
  if (names.empty()) names = names_after(project / "CMakeLists.txt", {"project("});
  if (names.empty()) {
    throw InputError(
        "cannot tell the package's name: python/ has no folder with _import_help.py, "
        "and CMakeLists.txt calls no project(NAME)");
  }
  return names.front();
}

std::string find_binding(const fs::path& project) {
  for (const std::string& name : names_after(project / "CMakeLists.txt", {"BINDING"})) {
    if (name == "boost" || name == "pybind11" || name == "nanobind" || name == "none") return name;
  }
  return "boost";
}

Recipe find_recipe(const fs::path& project) {
  const auto has = [&](const char* name) { return fs::exists(project / name); };
  Recipe recipe{"basic", find_binding(project), find_package(project)};
  if (has("kernels/kernels.h") || has("src/saxpy.hpp")) {
    recipe.template_name = "bridge";
  } else if (recipe.binding != "none" && (has("binning/binning.hpp") || has("src/histogram.hpp"))) {
    recipe.template_name = "library";
  }
  return recipe;
}

// Cuts the values out where the template had its blanks, and compares the hash of the rest. To
// search for the values would go wrong with a package called `x`.
bool is_rendering(const std::string& text, const Json& entry, const Recipe& recipe) {
  const bool from_pip = recipe.binding == "pybind11" || recipe.binding == "nanobind";
  const std::map<std::string, std::string> values = {
      {"package", recipe.package},
      {"binding", recipe.binding},
      {"quoted requirement", from_pip ? ", \"" + recipe.binding + "\"" : ""},
      {"requirement", from_pip ? " " + recipe.binding : ""},
  };
  std::string rest = text;
  for (const Json& blank : entry.at("blanks")) {
    const auto offset = blank.at(0).get<std::size_t>();
    const std::string& value = values.at(blank.at(1).get<std::string>());
    if (offset > rest.size() || rest.compare(offset, value.size(), value) != 0) return false;
    rest.erase(offset, value.size());
  }
  return hash_of(rest) == entry.at("hash").get<std::string>();
}

}  // namespace

Record reconstruct_record(const fs::path& project) {
  Record record{"0.1.0", find_recipe(project), {}};
  const Recipe& recipe = record.recipe;
  ProjectFiles fresh = render_template(recipe);
  const Json layers = parse_json(data_file("templates-0.1.0.json"));
  for (const std::string& layer : {std::string("common"), recipe.template_name + "/shared",
                                   recipe.template_name + "/" + recipe.binding}) {
    for (const auto& file : layers.at(layer).items()) {
      constexpr std::string_view kBlank = "<package>";
      std::string name = file.key();
      if (contains(name, kBlank)) name.replace(name.find(kBlank), kBlank.size(), recipe.package);
      std::string& hash = record.hashes[name];
      // An edited file's first text is still known if the template has not changed since.
      for (const std::string& text :
           {text_of_file(project / to_path(name)), plain_text(fresh[name])}) {
        if (is_rendering(text, file.value(), recipe)) hash = hash_of(text);
      }
    }
  }
  return record;
}

}  // namespace cuweld::tool
