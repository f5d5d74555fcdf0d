// gdb's commands, and its words for what happens. A terminal and an editor's console share them.
#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "tool/run/debug/session.hpp"

namespace cuweld::tool::debug {

class Console {
 public:
  Console(Session& session, std::ostream& out) : session_(session), out_(out) {}

  // Throws InputError. A command that lets the program run returns at once.
  void execute(std::string_view line);
  [[nodiscard]] static bool is_command(std::string_view line);
  void tell(const Json& event);

  // These are for the caller to act on.
  bool wants_to_quit = false;
  bool wants_to_wait = false;  // For the program to stop.
  std::string file_to_source;
  std::string repeatable;  // What an empty line means.

 private:
  struct Command {
    std::string_view name;
    std::string_view short_forms;  // Those that are no prefix, or that others begin with too.
    void (Console::*run)(const std::string& argument);
    bool repeats;
    std::string_view usage;
    std::string_view help;
  };
  static const std::vector<Command> kCommands;
  static const Command& find(std::string_view word);

  // console.cpp
  void help(const std::string& argument);
  void info(const std::string& argument);
  void set(const std::string& argument);
  void echo(const std::string& argument);
  void source(const std::string& argument);
  void quit(const std::string& argument);

  // console_breakpoints.cpp
  void set_breakpoint(const std::string& argument);
  void watch(const std::string& argument);
  void change_breakpoints(const std::string& argument);
  void condition(const std::string& argument);
  void ignore(const std::string& argument);
  void list_breakpoints();
  void tell_of_unmatched();

  // console_running.cpp
  void run(const std::string& argument);
  void resume(const std::string& argument);
  void kill(const std::string& argument);
  void cuda(const std::string& argument);
  void list_threads();
  void tell_of_stop(const Json& event);
  void tell_of_report(const Json& event);
  void tell_of_focus(bool even_if_known);

  // console_looking.cpp
  void print(const std::string& argument);
  void print_each(const std::string& argument);
  void print_type(const std::string& argument);
  void display(const std::string& argument);
  void undisplay(const std::string& argument);
  void backtrace(const std::string& argument);
  void select_frame(const std::string& argument);
  void list(const std::string& argument);
  void list_variables(const std::string& which);
  void show_displays();
  void show_frame(const std::string& prefix, bool only_if_new = false);
  bool show_lines(const std::string& file, unsigned first, unsigned last);
  Json value_request(const char* what, std::string argument) const;

  Session& session_;
  std::ostream& out_;
  std::string_view command_;  // The name of the one that is running.

  std::string step_kind_;
  unsigned steps_left_ = 0;
  std::string told_focus_;
  std::string told_call_;

  std::string file_;
  unsigned line_ = 0;
  unsigned listed_from_ = 0;
  unsigned listed_up_to_ = 0;
  int values_printed_ = 0;
  unsigned most_elements_ = 200;
  std::map<int, std::string> displays_;
  int last_display_ = 0;
};

// Removes the first word from `text`.
std::string take_word(std::string& text);
// Throws InputError.
unsigned to_number(std::string_view text);
bool is_number(std::string_view text);
// The colon after a file's name, not those of a scope or a drive.
std::size_t find_separator(std::string_view text);
// "file.cu:10", from what the emulator says of a place.
std::string place_text(const Json& place);
// Pads each column to its widest cell.
void write_table(std::ostream& out, const std::vector<std::vector<std::string>>& rows);

}  // namespace cuweld::tool::debug
