// Standard input and output as the Debug Adapter Protocol uses them.
#pragma once

#include <cstdio>
#include <fstream>
#include <functional>

#include "tool/files.hpp"
#include "tool/json.hpp"

namespace cuweld::tool::debug {

// From its making on, what this process and its children print goes to files, for relay_output().
class EditorStreams {
 public:
  // `deliver` gets each message of the editor's on another thread, and null after the last.
  EditorStreams(fs::path folder, std::function<void(Json)> deliver);

  void send(Json message);
  void send_event(const char* name, Json body = Json::object());
  void send_output(const char* category, const std::string& text);
  void relay_output();

 private:
  struct Output {
    const char* category;
    std::ifstream file{};
    std::string held{};  // The start of a character whose end is yet to be written.
  };

  fs::path folder_;
  std::FILE* to_editor_;
  Output outputs_[2] = {{"stdout"}, {"stderr"}};
  int last_message_ = 0;
};

}  // namespace cuweld::tool::debug
