#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "tool/json.hpp"

namespace cuweld::tool {

enum class Severity { error, warning, note };

// Another cause that the same evidence fits.
struct Alternative {
  std::string id;
  std::string message;
  std::string fix;
};

struct Diagnostic {
  Severity severity = Severity::error;
  std::string id;                    // Stable, such as "crt-mismatch".
  std::string message;               // What was found, in one line.
  std::vector<std::string> details;  // Where, one line each.
  std::string fix;
  std::vector<Alternative> alternatives = {};  // Likeliest first.
  std::string proven = {};  // All that is certain, if `message` is only the likeliest cause.
};

using Diagnostics = std::vector<Diagnostic>;

// Drops the diagnostics named in `ids` or in the environment variable CUWELD_IGNORE.
void drop_ignored(Diagnostics& diagnostics, const std::vector<std::string>& ids);

bool has_errors(const Diagnostics& diagnostics);

// Standard output gets colour on a terminal.
void print_diagnostics(const Diagnostics& diagnostics, std::FILE* stream = stdout);

void print_alternatives(const std::vector<Alternative>& causes, const char* lead,
                        std::FILE* stream);

void to_json(Json& json, const Alternative& cause);
void to_json(Json& json, const Diagnostic& diagnostic);

// Prints to standard output. Bytes that are not UTF-8 become U+FFFD.
void print_json(const Json& json);

}  // namespace cuweld::tool
