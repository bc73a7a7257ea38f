// What subcommands show on a terminal and ask there.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/subcommand.hpp"

namespace seatbelt {

/// Each line made printable, after `margin` and with its line break.
std::string indented(std::string_view text, std::string_view margin);
/// The same for a policy's text, in which tabs and CRLF mean nothing.
std::string indented_source(std::string_view text, std::string_view margin);
/// A paragraph, broken between words to fit a terminal.
std::string wrapped(std::string_view text);
/// Rows of printable cells as aligned columns.
std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view margin = {});
/// The word in backticks, and the name that it is probably a misspelling of.
std::string quote_with_nearest(std::string_view word, const std::vector<std::string_view>& names);

/// The `--yes` flag that `confirm` honours.
CliParameter yes_parameter();
/// Goes ahead without a prompt if `--yes` is given or standard input is no terminal.
bool confirm(std::string_view question, const CommandLine& arguments);

/// A progress bar on standard error, drawn only if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::uint64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Wipes the bar.
  ~ProgressBar();

  void advance(std::uint64_t amount);

 private:
  bool is_shown_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  int percent_ = -1;
};

}  // namespace seatbelt
