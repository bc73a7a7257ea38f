#include "audit/password_options.hpp"

#include <algorithm>

#include "builtin/builtin.hpp"
#include "text/glob.hpp"

namespace seatbelt {
namespace {

/// From the built-in layer alone, because text is redacted also when no other policy can be loaded.
const flat::List<Target>& listed_commands() {
  static const Unit* const builtin = builtin_policy().parts.front().unit;
  static const NamedSet* const set = builtin->sets_named("secrets.options").data();
  return set->targets.included.targets;
}

std::optional<PasswordOption> option_of(const CommandPattern& pattern, std::string_view word) {
  const std::size_t values = pattern.words.size() - 2;
  const std::string_view value = values > 0 ? pattern.words.back().front().view() : "*";
  for (const std::string_view spelling : pattern.words[1]) {
    if (!glob_match(spelling, word)) continue;
    const bool is_attached = spelling.ends_with('*');
    return PasswordOption{is_attached ? spelling.size() - 1 : word.size(), is_attached,
                          value == "*" ? '\0' : value[1], values > 1 ? values - 1 : 0};
  }
  return std::nullopt;
}

}  // namespace

void PasswordPrograms::note(std::string_view word) {
  for (const Target& command : listed_commands()) {
    const bool is_named = std::ranges::count(command.pattern.words.front(), word, &flat::Text::view) > 0;
    if (is_named && std::ranges::count(patterns_, &command.pattern) == 0)
      patterns_.push_back(&command.pattern);
  }
}

std::optional<PasswordOption> PasswordPrograms::take_option(std::string_view word) {
  for (const CommandPattern* pattern : patterns_) {
    const auto option = option_of(*pattern, word);
    if (!option) continue;
    if (pattern->open_ended) std::erase(patterns_, pattern);
    return option;
  }
  return std::nullopt;
}

}  // namespace seatbelt
