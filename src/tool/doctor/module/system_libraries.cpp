#include "tool/doctor/module/system_libraries.hpp"

#include "binary/bytes.hpp"
#include "tool/data.hpp"
#include "tool/doctor/words.hpp"
#include "tool/json.hpp"

namespace cuweld::tool::doctor {
namespace {

bool is_among(const char* group, std::string_view name) {
  static const auto groups = parse_json(data_file("system-libraries.json"));
  for (const auto& entry : groups.at(group).at("names")) {
    const std::string_view listed = entry.get_ref<const std::string&>();
    if (listed.ends_with('*') ? name.starts_with(listed.substr(0, listed.size() - 1))
                              : name == listed) {
      return true;
    }
  }
  return false;
}

}  // namespace

Paths look_up_in_ld_cache(std::string_view name) {
  constexpr std::uint64_t kHeaderSize = 48;
  constexpr std::uint64_t kEntrySize = 24;
  static const std::string file = is_file("/etc/ld.so.cache") ? read_file("/etc/ld.so.cache") : "";
  // Before glibc 2.32, a table in an older format comes first.
  const std::size_t start = file.find("glibc-ld.so.cache1.1");
  if (start == std::string::npos) return {};
  const binary::Bytes cache = binary::Bytes(file).from(start);
  Paths paths;
  for (std::uint64_t i = 0, count = cache.u32(20); i < count; ++i) {
    const std::uint64_t entry = kHeaderSize + i * kEntrySize;
    if (cache.c_string(cache.u32(entry + 4)) == name) {
      paths.push_back(to_path(cache.c_string(cache.u32(entry + 8))));
    }
  }
  return paths;
}

Paths default_linux_folders() {
  Paths folders;
  for (const fs::path& folder : list_folder("/usr/lib")) {
    if (contains(to_utf8(folder.filename()), "-linux-")) {
      folders.insert(folders.end(), {"/lib" / folder.filename(), folder});
    }
  }
  folders.insert(folders.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  return folders;
}

bool is_api_set(std::string_view name) { return is_among("api_sets", name); }

bool is_known_dll(std::string_view name) { return is_among("known_dlls", name); }

bool is_part_of_windows(std::string_view name) {
  return is_known_dll(name) || is_among("windows", name);
}

bool is_visual_cpp_runtime(std::string_view name) { return is_among("visual_cpp_runtime", name); }

bool is_debug_crt(std::string_view name) { return is_among("debug_runtime", name); }

bool is_driver_library(std::string_view name) { return is_among("driver", name); }

}  // namespace cuweld::tool::doctor
