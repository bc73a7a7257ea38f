// The options that take a password though their names do not say so. stdlib/passwords.seatbelt lists them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace seatbelt {

struct CommandPattern;

struct PasswordOption {
  /// Of the option itself, at the start of its word.
  std::size_t length = 0;
  /// The value is the rest of that word.
  bool is_attached = false;
  /// If set, it parts a user's name from the password, as in `user:password`.
  char after_user = 0;
  /// How many operands stand between the option and the password.
  std::size_t operands_before = 0;
};

/// The programs with such options that one command has named so far. Any word may name one, since
/// it may follow `sudo`, `ssh HOST` or `docker exec NAME`.
class PasswordPrograms {
 public:
  void note(std::string_view word);
  std::optional<PasswordOption> take_option(std::string_view word);
  void clear() { patterns_.clear(); }

 private:
  std::vector<const CommandPattern*> patterns_;
};

}  // namespace seatbelt
