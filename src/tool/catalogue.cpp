#include "tool/catalogue.hpp"

#include <algorithm>
#include <stdexcept>

#include "tool/data.hpp"
#include "tool/json.hpp"

namespace cuweld::tool {
namespace {

// In one pass, so that a value is never taken for a blank.
std::string fill(std::string_view text, const Values& values) {
  std::string filled;
  while (!text.empty()) {
    const auto value = std::ranges::find_if(values, [&](const auto& one) {
      return text.starts_with('<') && text.substr(1).starts_with(std::string(one.first) + '>');
    });
    if (value != values.end()) {
      filled += value->second;
      text.remove_prefix(value->first.size() + 2);
    } else {
      filled += text.front() == '\n' ? ' ' : text.front();
      text.remove_prefix(1);
    }
  }
  return filled;
}

std::string text_of(std::string_view key, const char* field) {
  const std::string id = id_of(key);
  const auto entry = parse_json(data_file("diagnostics/" + id + ".json"));
  std::string text = entry.value(field, "");
  if (id == key) return text;
  const std::string name(key.substr(id.size() + 1));
  if (!entry.contains("cases") || !entry["cases"].contains(name)) {
    throw std::logic_error(std::string("the catalogue has no ").append(key));
  }
  return entry["cases"][name].value(field, text);
}

}  // namespace

std::string cause_of(std::string_view key, const Values& values) {
  return fill(text_of(key, "cause"), values);
}

std::string fix_for(std::string_view key, const Values& values) {
  return fill(text_of(key, "fix"), values);
}

Diagnostic diagnose(std::string_view key, std::string message, std::vector<std::string> details,
                    const Values& values) {
  return {Severity::error, id_of(key), std::move(message), std::move(details),
          fix_for(key, values)};
}

}  // namespace cuweld::tool
