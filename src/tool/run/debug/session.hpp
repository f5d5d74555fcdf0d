// The program under the debugger, with all its processes, and the user's breakpoints.
// emulator/observers/debugger/requests.cpp is the other end of each process's connection.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <thread>

#include "channel/channel.hpp"
#include "tool/files.hpp"
#include "tool/json.hpp"
#include "tool/run/run.hpp"

namespace cuweld::tool::debug {

// It has a line, a function or an expression to watch.
struct Breakpoint {
  std::string file{};
  unsigned line = 0;
  std::string function{};
  std::string watch{};
  std::string condition{};
  bool is_temporary = false;
  bool is_enabled = true;
  unsigned hits = 0;
  unsigned hits_to_ignore = 0;
  Json place{};  // Null until a kernel that has it starts.
};

// What fails throws InputError, with a sentence for the user.
class Session {
 public:
  enum class State : std::uint8_t { idle, running, stopped };

  explicit Session(RunOptions run_options);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] State state() const;
  // As `cuweld run` would give. After a run that was cut short: 1 if there was a report, else 0.
  [[nodiscard]] int status() const { return status_; }
  // Only its owner can enter it, and it goes with the session.
  [[nodiscard]] const fs::path& folder() const { return folder_.path(); }
  void start();
  void kill();
  void interrupt();

  // Of the stopped process. Unless the request says otherwise, it is about `thread` and `frame`.
  Json ask(Json request);
  // An "event": stopped, exited, found, ended, remark, or one that was posted.
  std::optional<Json> next_event(std::chrono::milliseconds time_limit);
  // For any thread to call, even once the session has gone.
  [[nodiscard]] std::function<void(Json)> poster() const;

  int add(const Breakpoint& breakpoint);
  // Tells the processes of changes to `breakpoints`. Throws if the one to check makes no sense.
  void publish(int check = 0);

  RunOptions options;
  bool is_debugging = true;  // Or the program only runs.
  std::map<int, Breakpoint> breakpoints;
  Json focus;  // Null unless a kernel is stopped.
  unsigned thread = 0;
  unsigned frame = 0;
  void set_focus(const Json& described);

 private:
  using Process = std::shared_ptr<channel::Connection>;
  struct Letter {
    Process from;
    Json message;
  };
  class Inbox;

  [[nodiscard]] Json breakpoint_list() const;
  void tell_all(const Json& request, const Process& but = nullptr) const;
  std::optional<Letter> next_letter(std::chrono::milliseconds time_limit);
  bool take_note(Letter& letter);
  bool accept_stop(Letter& letter);
  void forget_run();

  TemporaryFolder folder_;
  std::shared_ptr<Inbox> inbox_;
  std::string address_;
  std::thread runner_;
  std::set<Process> processes_;
  Process stopped_;
  Process stepping_;  // Until it stops again, the stops of other processes wait.
  std::deque<Letter> backlog_;
  int last_request_ = 0;
  int last_breakpoint_ = 0;
  bool is_interrupted_ = false;
  int status_ = 0;
};

}  // namespace cuweld::tool::debug
