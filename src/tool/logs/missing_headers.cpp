// Headers that a compiler does not find, known by their name in any language.
#include <algorithm>

#include "tool/logs/readers.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace {

// The first word that has the looks of a header.
std::string first_header(std::string_view text) {
  constexpr std::string_view kPathLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./\\-+";
  while (!text.empty()) {
    text.remove_prefix(std::min(text.find_first_of(kPathLetters), text.size()));
    std::string word(text.substr(0, text.find_first_not_of(kPathLetters)));
    text.remove_prefix(word.size());
    std::ranges::replace(word, '\\', '/');
    const bool has_extension = contains(base_name(word), ".");
    if (has_extension ? contains(word, ".h") || word.ends_with(".cuh") : contains(word, "/")) {
      return word;
    }
    if (has_extension) break;  // A source or an object.
  }
  return {};
}

// The including file comes before the marker.
std::string_view after_marker(std::string_view text) {
  for (const std::string_view marker : {"C1083", "open source file", "open include file"}) {
    if (contains(text, marker)) return text.substr(text.find(marker));
  }
  // A report may have left out all but the name and the reason.
  const std::string_view name =
      text.substr(0, std::min({text.find(": No such file"), text.find(" file not found"),
                               text.find(" not found")}));
  if (name.size() < text.size() && !contains(name, " ") && contains(name, ".h")) return name;
  // The system's reason may be translated: "fatal error: a.h: reason".
  const std::size_t fatal = text.find("fatal error: ");
  const std::string_view rest = fatal == std::string_view::npos ? "" : text.substr(fatal + 13);
  const std::string_view word = rest.substr(0, rest.find(' '));
  return word.ends_with(':') || contains(rest, "' file not found") ? word : "";
}

}  // namespace

std::optional<Clue> read_missing_header(const Line& line, Rules& rules) {
  const std::string header = first_header(after_marker(line.text()));
  const Rule* rule = header.empty() ? nullptr : rules.for_header(header);
  if (rule == nullptr) return std::nullopt;
  return Clue{{rule->key}, std::string(line.text())};
}

}  // namespace cuweld::tool
