#include "tool/run/debug/editor_streams.hpp"

#include <bit>
#include <charconv>
#include <memory>
#include <optional>
#include <thread>

#include "tool/platform/debugging.hpp"
#include "tool/text.hpp"

namespace cuweld::tool::debug {
namespace {

constexpr std::size_t kLongestMessage = std::size_t{16} << 20;

std::optional<std::string> read_message(std::istream& input) {
  constexpr std::string_view kLength = "content-length:";
  std::size_t length = 0;
  for (std::string line; std::getline(input, line);) {
    if (to_lower(line).starts_with(kLength)) {
      const std::string_view digits = trim(std::string_view(line).substr(kLength.size()));
      std::from_chars(digits.data(), digits.data() + digits.size(), length);
    } else if (trim(line).empty() && length != 0) {
      if (length > kLongestMessage) break;
      std::string body(length, '\0');
      if (input.read(body.data(), static_cast<std::streamsize>(length))) return body;
    }
  }
  return std::nullopt;
}

// How much of the text there is before a last, unfinished character.
std::size_t whole_characters(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, text.size()); ++back) {
    const auto byte = static_cast<unsigned char>(text[text.size() - back]);
    if (static_cast<std::size_t>(std::countl_one(byte)) > back) return text.size() - back;
    if (std::countl_one(byte) != 1) break;
  }
  return text.size();
}

}  // namespace

EditorStreams::EditorStreams(fs::path folder, std::function<void(Json)> deliver)
    : folder_(std::move(folder)),
      to_editor_(divert_output(folder_ / "stdout", folder_ / "stderr")) {
  for (Output& output : outputs_) output.file = open_file(folder_ / output.category);
  std::thread([buffer = std::make_unique<TakenInput>(), deliver = std::move(deliver)] {
    std::istream input(buffer.get());
    while (const std::optional<std::string> body = read_message(input)) {
      Json message = parse_json(*body, false);
      deliver(message.is_object() ? std::move(message) : Json::object());
    }
    deliver(nullptr);
  }).detach();
}

void EditorStreams::send(Json message) {
  message["seq"] = ++last_message_;
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string whole = "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
  std::fwrite(whole.data(), 1, whole.size(), to_editor_);
  std::fflush(to_editor_);
}

void EditorStreams::send_event(const char* name, Json body) {
  send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
}

void EditorStreams::send_output(const char* category, const std::string& text) {
  if (!text.empty()) send_event("output", {{"category", category}, {"output", text}});
}

void EditorStreams::relay_output() {
  std::fflush(stdout);
  std::fflush(stderr);
  for (Output& output : outputs_) {
    // No further than its present end, or a program that never stops printing would keep us here.
    const auto left =
        static_cast<std::streamoff>(fs::file_size(folder_ / output.category)) - output.file.tellg();
    if (left <= 0) continue;
    std::string text(static_cast<std::size_t>(left), '\0');
    output.file.read(text.data(), left);
    text.insert(0, output.held);
    output.held = text.substr(whole_characters(text));
    text.resize(text.size() - output.held.size());
    send_output(output.category, text);
  }
}

}  // namespace cuweld::tool::debug
