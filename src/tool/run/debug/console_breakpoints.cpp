// The commands that set and change breakpoints.
#include "tool/command.hpp"
#include "tool/run/debug/console.hpp"
#include "tool/text.hpp"

namespace cuweld::tool::debug {
namespace {

// Removes "if CONDITION" from the end of `text`.
std::string take_condition(std::string& text) {
  const std::string spaced = " " + text + " ";
  const std::size_t at = std::min({spaced.find(" if "), spaced.find(" if("), spaced.find(" if\t")});
  if (at == std::string::npos) return {};
  std::string condition(trim(std::string_view(spaced).substr(at + 3)));
  if (condition.empty()) throw InputError("A condition must follow `if`.");
  text = std::string(trim(std::string_view(spaced).substr(0, at)));
  return condition;
}

std::string unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

std::string as_typed(const Breakpoint& breakpoint) {
  const std::string end =
      breakpoint.function.empty() ? std::to_string(breakpoint.line) : breakpoint.function;
  return breakpoint.file.empty() ? end : breakpoint.file + ":" + end;
}

Breakpoint& numbered(Session& session, const std::string& word) {
  const auto found = session.breakpoints.find(static_cast<int>(to_number(word)));
  if (found == session.breakpoints.end()) throw InputError("No breakpoint number " + word + ".");
  return found->second;
}

}  // namespace

void Console::set_breakpoint(const std::string& argument) {
  std::string where = argument;
  Breakpoint breakpoint{.condition = take_condition(where), .is_temporary = command_ == "tbreak"};
  where = unquoted(where);
  if (const std::size_t colon = find_separator(where); colon != std::string::npos) {
    breakpoint.file = unquoted(where.substr(0, colon));
    where = unquoted(where.substr(colon + 1));
  }
  if (where.empty() || is_number(where)) {
    if (breakpoint.file.empty()) breakpoint.file = file_;
    if (breakpoint.file.empty()) throw InputError("No file is current yet: use FILE:LINE.");
    breakpoint.line = where.empty() ? line_ : to_number(where);
    if (breakpoint.line == 0) throw InputError("Lines are counted from 1.");
  } else if (contains("0123456789*+-", where.substr(0, 1)) || where.ends_with(':')) {
    throw InputError("\"" + where + "\" is no line and no function: use FILE:LINE or FUNCTION.");
  } else {
    breakpoint.function = where;
  }
  const int number = session_.add(breakpoint);
  const Json& place = session_.breakpoints[number].place;
  out_ << (breakpoint.is_temporary ? "Temporary breakpoint " : "Breakpoint ") << number;
  if (place.is_null()) {
    out_ << " (" << as_typed(breakpoint) << ") pending.\n";
  } else {
    out_ << " at " << (place["file"] == "" ? as_typed(breakpoint) : place_text(place)) << ".\n";
  }
}

void Console::watch(const std::string& argument) {
  std::string expression = argument;
  const std::string condition = take_condition(expression);
  // It is always the memory that is watched, which gdb must be told.
  if (expression.starts_with("-l ") || expression.starts_with("-location ")) take_word(expression);
  if (expression.empty()) throw InputError("watch needs an expression.");
  const int number = session_.add({.watch = expression, .condition = condition});
  out_ << "Watchpoint " << number << ": " << expression << '\n';
}

void Console::change_breakpoints(const std::string& argument) {
  std::string rest = argument;
  if (rest.starts_with('b')) take_word(rest);  // As in "delete breakpoints 1".
  std::set<int> numbers;
  for (const auto& [number, breakpoint] : session_.breakpoints) {
    if (rest.empty()) numbers.insert(number);
  }
  while (!rest.empty()) {
    const std::string word = take_word(rest);
    const std::string first = word.substr(0, word.find('-'));
    if (first == word) numbered(session_, word);
    const unsigned last = to_number(first == word ? word : word.substr(first.size() + 1));
    for (const auto& [number, breakpoint] : session_.breakpoints) {
      const auto candidate = static_cast<unsigned>(number);
      if (candidate >= to_number(first) && candidate <= last) numbers.insert(number);
    }
  }
  for (const int number : numbers) {
    session_.breakpoints[number].is_enabled = command_ == "enable";
    if (command_ == "delete") session_.breakpoints.erase(number);
  }
  session_.publish(command_ == "enable" && numbers.size() == 1 ? *numbers.begin() : 0);
}

void Console::condition(const std::string& argument) {
  std::string rest = argument;
  const std::string word = take_word(rest);
  const std::string before = std::exchange(numbered(session_, word).condition, rest);
  try {
    session_.publish(static_cast<int>(to_number(word)));
  } catch (const InputError&) {
    numbered(session_, word).condition = before;
    session_.publish();
    throw;
  }
  if (rest.empty()) out_ << "Breakpoint " << word << " now unconditional.\n";
}

void Console::ignore(const std::string& argument) {
  std::string rest = argument;
  const std::string word = take_word(rest);
  const unsigned count = numbered(session_, word).hits_to_ignore = to_number(rest);
  out_ << "Will ignore next " << counted(count, "crossing") << " of breakpoint " << word << ".\n";
}

void Console::list_breakpoints() {
  if (session_.breakpoints.empty()) {
    out_ << "No breakpoints or watchpoints.\n";
    return;
  }
  std::vector<std::vector<std::string>> rows{{"Num", "Type", "Disp", "Enb", "What"}};
  for (const auto& [number, each] : session_.breakpoints) {
    std::string what = each.watch.empty() ? as_typed(each) : each.watch;
    if (each.place.is_null()) {
      what += " <PENDING>";
    } else if (each.watch.empty()) {
      what = "in " + each.place["function"].get<std::string>();
      if (each.place["file"] != "") what += " at " + place_text(each.place);
    }
    rows.push_back({std::to_string(number), each.watch.empty() ? "breakpoint" : "watchpoint",
                    each.is_temporary ? "del" : "keep", each.is_enabled ? "y" : "n", what});
    if (!each.condition.empty()) rows.push_back({"", "stop only if " + each.condition});
    if (each.hits != 0)
      rows.push_back({"", "breakpoint already hit " + counted(each.hits, "time")});
  }
  write_table(out_, rows);
}

// Until the program has ended, a mistyped name cannot be told from one that is yet to be loaded.
void Console::tell_of_unmatched() {
  for (const auto& [number, each] : session_.breakpoints) {
    if (!each.place.is_null() || !each.is_enabled) continue;
    if (!each.watch.empty()) {
      out_ << "Watchpoint " << number << " (" << each.watch
           << ") named no global or shared memory at the start of any kernel.\n";
      continue;
    }
    out_ << "Breakpoint " << number << " (" << as_typed(each) << ") is in no kernel that ran."
         << (each.function.empty() ? " Lines need -G or -lineinfo, and host code cannot be stopped."
                                   : "")
         << '\n';
  }
}

}  // namespace cuweld::tool::debug
