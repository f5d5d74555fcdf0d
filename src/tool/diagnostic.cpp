#include "tool/diagnostic.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "tool/json.hpp"
#include "tool/platform/platform.hpp"

namespace cuweld::tool {
namespace {

struct Style {
  const char* name;
  const char* colour;
};

Style style_of(Severity severity) {
  constexpr std::array<Style, 3> kStyles{
      {{"error", "\033[1;31m"}, {"warning", "\033[1;33m"}, {"note", "\033[1;36m"}}};
  return kStyles.at(static_cast<std::size_t>(severity));
}

}  // namespace

void drop_ignored(Diagnostics& diagnostics, const std::vector<std::string>& ids) {
  std::string ignored = "," + get_env("CUWELD_IGNORE").value_or("") + ",";
  for (const std::string& id : ids) ignored += id + ",";
  std::replace(ignored.begin(), ignored.end(), ';', ',');
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return ignored.find("," + diagnostic.id + ",") != std::string::npos;
  });
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::error;
  });
}

void print_diagnostics(const Diagnostics& diagnostics, std::FILE* stream) {
  const bool colour =
      stream == stdout && stdout_is_terminal() && get_env("NO_COLOR").value_or("").empty();
  for (const Diagnostic& diagnostic : diagnostics) {
    const Style style = style_of(diagnostic.severity);
    const bool is_certain = diagnostic.proven.empty();
    std::fprintf(stream, "%s%s [%s]%s: %s\n", colour ? style.colour : "", style.name,
                 diagnostic.id.c_str(), colour ? "\033[0m" : "",
                 (is_certain ? diagnostic.message : diagnostic.proven).c_str());
    for (const std::string& detail : diagnostic.details)
      std::fprintf(stream, "  %s\n", detail.c_str());
    if (!is_certain) {
      std::fprintf(stream, "  The log fits several causes.\n  Likeliest: %s\n",
                   diagnostic.message.c_str());
    }
    if (!diagnostic.fix.empty()) {
      std::fprintf(stream, "%sFix: %s\n", is_certain ? "  " : "    ", diagnostic.fix.c_str());
    }
    if (is_certain && !diagnostic.alternatives.empty()) {
      std::fputs("  That is the likeliest cause, but the evidence fits others too.\n", stream);
    }
    print_alternatives(diagnostic.alternatives, "Or ", stream);
  }
}

void print_alternatives(const std::vector<Alternative>& causes, const char* lead,
                        std::FILE* stream) {
  for (const Alternative& cause : causes) {
    std::fprintf(stream, "  %s[%s] %s\n    Fix: %s\n", lead, cause.id.c_str(),
                 cause.message.c_str(), cause.fix.c_str());
  }
}

void to_json(Json& json, const Alternative& cause) {
  json = {{"id", cause.id}, {"message", cause.message}, {"fix", cause.fix}};
}

void to_json(Json& json, const Diagnostic& diagnostic) {
  json = {{"id", diagnostic.id},
          {"severity", style_of(diagnostic.severity).name},
          {"message", diagnostic.message},
          {"details", diagnostic.details},
          {"fix", diagnostic.fix}};
  if (!diagnostic.proven.empty()) json["proven"] = diagnostic.proven;
  if (!diagnostic.alternatives.empty()) json["alternatives"] = diagnostic.alternatives;
}

void print_json(const Json& json) {
  std::puts(json.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace cuweld::tool
