// Runs another program to its end.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

struct ProcessRequest {
  /// The program and its arguments; no shell reads them. A bare name is looked up by `find_program`.
  std::vector<std::string> arguments;
  /// Its standard input.
  std::string input;
  /// All of its variables, each as `NAME=value`. If unset, it inherits ours.
  std::optional<std::vector<std::string>> environment;
  /// If empty, it starts in our working folder.
  std::string folder;
  /// Past either limit, it is killed together with its children.
  std::chrono::milliseconds time_limit{10'000};
  std::size_t max_output_bytes = 64U << 20U;
  /// If set, it gets the output part by part in place of the result, and false ends the program.
  std::function<bool(std::string)> take_output;
};

struct ProcessResult {
  /// Its exit status, 128 plus the signal that ended it, or 127 if it could not be started.
  int status = 127;
  bool timed_out = false;
  std::string out, error;

  bool succeeded() const { return status == 0; }
};

ProcessResult run_process(const ProcessRequest& request);

/// Searches the absolute folders of our PATH. A relative one would find a repository's own files.
std::optional<std::string> find_program(std::string_view name);
/// `NAME=value` for each of the space-separated names that is set in our environment.
std::vector<std::string> inherited_variables(std::string_view names);

}  // namespace seatbelt
