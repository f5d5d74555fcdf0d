// Reads commands from a terminal, a pipe or files, and waits while the program runs.
#include <isocline.h>

#include <atomic>
#include <csignal>
#include <iostream>

#include "tool/command.hpp"
#include "tool/platform/debugging.hpp"
#include "tool/run/debug/console.hpp"
#include "tool/run/debug/debug.hpp"
#include "tool/text.hpp"

namespace cuweld::tool {
namespace debug {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr unsigned kMostNestedFiles = 16;

std::atomic<bool> interrupted = false;

void note_interrupt(int signal) {
  std::signal(signal, note_interrupt);  // Windows has reset it.
  interrupted = true;
}

std::optional<std::string> read_edited_line(const char* prompt) {
  const std::unique_ptr<char, decltype(&ic_free)> line(ic_readline(prompt), ic_free);
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

class Terminal {
 public:
  explicit Terminal(const RunOptions& options) : session_(options) {}

  void read_script(const std::string& file, unsigned depth) {
    if (depth > kMostNestedFiles) throw InputError(file + " sources itself.");
    const std::string script = decode_text(read_file(to_path(file)));
    for (const std::string_view line : split_lines(script)) {
      if (!console_.wants_to_quit) execute(line, depth);
    }
  }

  void read_pipe() {
    TakenInput buffer;
    std::istream input(&buffer);
    for (std::string line; !console_.wants_to_quit && std::getline(input, line);) {
      execute(decode_text(line), 0);
    }
  }

  void read_keyboard() {
    ic_set_prompt_marker("", "");
    ic_set_history(nullptr, -1);
    ic_enable_multiline(false);
    ic_enable_brace_insertion(false);
    std::cout << "Set a breakpoint, then type `run`. `help` lists the commands.\n" << std::flush;
    while (!console_.wants_to_quit) {
      // The library does not tell Ctrl-C from Ctrl-D.
      if (const std::optional<std::string> line = read_edited_line("(cuweld) ")) {
        execute(trim(*line).empty() ? std::string(console_.repeatable) : *line, 0);
        continue;
      }
      const bool is_idle = session_.state() == Session::State::idle;
      if (is_idle && session_.breakpoints.empty()) return;
      const char* const question =
          is_idle ? "Quit? (y or n) " : "End the program and quit? (y or n) ";
      if (read_edited_line(question).value_or("y") == "y") return;
    }
  }

  int finish() {
    session_.kill();
    return session_.status();
  }

 private:
  void execute(std::string_view line, unsigned depth) {
    catch_up();
    interrupted = false;
    attempt([&] {
      console_.execute(line);
      const std::string file = std::exchange(console_.file_to_source, {});
      if (!file.empty()) read_script(file, depth + 1);
    });
    if (std::exchange(console_.wants_to_wait, false)) wait_for_stop();
  }

  template <class Work>
  void attempt(Work work) {
    try {
      work();
    } catch (const InputError& error) {
      std::cout << std::flush;
      std::cerr << error.what() << '\n';
    }
    std::cout << std::flush;
  }

  void catch_up() {
    while (const std::optional<Json> event = session_.next_event(0ms)) {
      attempt([&] { console_.tell(*event); });
    }
  }

  void wait_for_stop() {
    std::optional<Clock::time_point> deadline;
    while (session_.state() == Session::State::running) {
      if (interrupted.exchange(false)) {
        session_.interrupt();
        deadline = deadline.value_or(Clock::now() + 2s);
      }
      if (const std::optional<Json> event = session_.next_event(50ms)) {
        attempt([&] { console_.tell(*event); });
      } else if (deadline && Clock::now() > *deadline) {
        std::cout << "\nNo kernel is running. The host's code goes on, and the next kernel will "
                     "stop: `continue` waits for that.\n"
                  << std::flush;
        return;
      }
    }
  }

  Session session_;
  Console console_{session_, std::cout};
};

}  // namespace
}  // namespace debug

int debug_in_terminal(const RunOptions& options, const std::string& script) {
  if (options.command.empty()) throw InputError("no command: use cuweld debug -- COMMAND...");
  debug::Terminal terminal(options);
  std::signal(SIGINT, debug::note_interrupt);
  if (!script.empty()) {
    terminal.read_script(script, 0);
  } else if (stdin_is_terminal()) {
    terminal.read_keyboard();
  } else {
    terminal.read_pipe();
  }
  return terminal.finish();
}

}  // namespace cuweld::tool
