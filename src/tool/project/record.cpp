#include "tool/project/record.hpp"

#include <cstdint>
#include <iomanip>
#include <sstream>

#include "tool/command.hpp"
#include "tool/files.hpp"
#include "tool/json.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace {

bool stays_inside(const std::string& name) {
  return !name.empty() && !to_path(name).has_root_path() && !contains(name, "..");
}

}  // namespace

std::string plain_text(const std::string& content) {
  const std::string decoded = decode_text(content);
  std::string text;
  for (const std::string_view line : split_lines(decoded)) text.append(line).push_back('\n');
  return text;
}

std::string hash_of(const std::string& content) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : plain_text(content)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  }
  std::ostringstream digits;
  digits << std::hex << std::setfill('0') << std::setw(16) << hash;
  return digits.str();
}

std::string format_record(const Record& record) {
  const Json json = {
      {"about", "cuweld upgrade reads this to tell generated text from your edits. Commit it."},
      {"version", record.version},
      {"template", record.recipe.template_name},
      {"binding", record.recipe.binding},
      {"package", record.recipe.package},
      {"files", record.hashes},
  };
  return json.dump(2) + "\n";
}

Record read_record(const fs::path& file) {
  const auto damaged = [&](const std::string& reason) {
    return InputError(to_utf8(file) + " is damaged: " + reason +
                      ". Restore it from version control");
  };
  Record record;
  try {
    const auto json = parse_json(decode_text(read_file(file)));
    json.at("version").get_to(record.version);
    json.at("template").get_to(record.recipe.template_name);
    json.at("binding").get_to(record.recipe.binding);
    json.at("package").get_to(record.recipe.package);
    json.at("files").get_to(record.hashes);
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  }
  if (!stays_inside(record.recipe.package)) throw damaged("its package is no package's name");
  for (const auto& [name, hash] : record.hashes) {
    if (!stays_inside(name)) throw damaged("'" + name + "' is not in the project");
  }
  return record;
}

}  // namespace cuweld::tool
