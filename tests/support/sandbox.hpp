// A scratch home with one git project, in which the real program is run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/process.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {

/// False in a build for debugging or with sanitizers, which is slow and cannot start under a cap on memory.
#ifdef NDEBUG
inline constexpr bool kIsOptimised = true;
#else
inline constexpr bool kIsOptimised = false;
#endif

/// A hook's reply as its agent would take it.
struct Outcome {
  /// `pass`, `allow`, `ask`, `deny`, or `error` where the agent would run the call for want of an answer.
  std::string decision;
  std::string reason;
  bool halts = false;
};

class Sandbox {
 public:
  /// With the files of tests/support/cases.hpp, committed.
  Sandbox();

  const std::string& home() const { return home_; }
  std::string project() const { return home_ + "/project"; }
  std::string state() const { return home_ + "/.local/state/seatbelt"; }
  /// A path may be absolute, start with `~/`, or be relative to the project.
  std::string path(std::string_view name) const;
  /// Writes a file, with its folders, and returns its path.
  std::string write(std::string_view name, std::string_view text) const;
  void write_user_policy(std::string_view text) const { write("~/.config/seatbelt/policy.seatbelt", text); }

  /// Runs seatbelt in the project.
  ProcessResult run(std::vector<std::string> arguments, std::string input = {}) const;
  /// Runs a harmless script in the project, in which `$SEATBELT` is the program.
  ProcessResult shell(const std::string& script, std::string input = {}) const;

  /// The payload of a shell call. `agent` is `claude` or `codex`.
  std::string payload(std::string_view command, std::string_view agent = "claude",
                      std::string_view event = "PreToolUse") const;
  /// The payload of a call of another tool of Claude Code's; `input` is JSON.
  std::string tool_payload(std::string_view tool, std::string_view input) const;
  Outcome hook(std::string payload) const;
  Outcome call(std::string_view command, std::string_view agent = "claude") const {
    return hook(payload(command, agent));
  }

  /// What the payloads say, and all the variables of what is run.
  std::string conversation = "first";
  std::string folder;
  std::vector<std::string> environment;

 private:
  ScratchFolder scratch_;
  std::string home_;
};

Outcome outcome_of(const ProcessResult& hook);

}  // namespace seatbelt::testing
