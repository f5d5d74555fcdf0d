// One kind of JSON value and one parser, since each further one takes seconds to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace cuweld::tool {

using Json = nlohmann::ordered_json;

// Throws Json::exception for malformed text, or else gives a value that is_discarded().
inline Json parse_json(std::string_view text, bool may_throw = true) {
  return Json::parse(text, nullptr, may_throw);
}

}  // namespace cuweld::tool
