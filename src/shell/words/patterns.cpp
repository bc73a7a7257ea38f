#include "shell/words/patterns.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// Extended patterns are matched by trying every split, so the tries and the sizes are bounded.
constexpr int kMostTries = 4000;
constexpr std::size_t kLongestExtended = 512;
constexpr std::size_t kMostComparisons = 1U << 22U;

struct Group {
  std::string_view before;
  char kind = '@';
  std::vector<std::string_view> choices;
  std::string_view after;
};

std::optional<Group> first_group(std::string_view pattern) {
  Group group;
  std::size_t open = 0;
  std::size_t choice = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') {
      ++at;
    } else if (open == 0 && contains("@?*+!", c) && pattern.substr(at + 1).starts_with('(')) {
      group = {pattern.substr(0, at), c};
      open = 1;
      choice = ++at + 1;
    } else if (open > 0 && c == '(') {
      ++open;
    } else if (open > 1 && c == ')') {
      --open;
    } else if (open == 1 && (c == '|' || c == ')')) {
      group.choices.push_back(pattern.substr(choice, at - choice));
      choice = at + 1;
      group.after = pattern.substr(choice);
      if (c == ')') return group;
    }
  }
  return std::nullopt;
}

class ExtendedMatcher {
 public:
  bool gave_up() const { return tries_ < 0; }

  bool match(std::string_view pattern, std::string_view text) {
    if (--tries_ < 0) return false;
    const std::optional<Group> group = first_group(pattern);
    if (!group) return glob_match(pattern, text);
    for (std::size_t start = 0; start <= text.size(); ++start) {
      if (!glob_match(group->before, text.substr(0, start))) continue;
      for (std::size_t end = start; end <= text.size() && !gave_up(); ++end) {
        if (match(group->after, text.substr(end)) && match_group(*group, text.substr(start, end - start)))
          return true;
      }
    }
    return false;
  }

 private:
  bool match_once(const Group& group, std::string_view text) {
    return std::any_of(group.choices.begin(), group.choices.end(),
                       [&](auto choice) { return match(choice, text); });
  }

  bool match_group(const Group& group, std::string_view text) {
    if (group.kind == '!') return !match_once(group, text);
    if ((text.empty() && contains("?*", group.kind)) || match_once(group, text)) return true;
    for (std::size_t first = 1; contains("*+", group.kind) && first < text.size() && !gave_up(); ++first) {
      if (match_once(group, text.substr(0, first)) && match_group(group, text.substr(first))) return true;
    }
    return false;
  }

  int tries_ = kMostTries;
};

}  // namespace

std::string escape_pattern(std::string_view text) { return escape(text, "*?[]\\()|!^-"); }

std::string unescape_pattern(std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    text += pattern[at];
  }
  return text;
}

bool has_wildcards(std::string_view pattern) {
  return pattern.size() > kLongestExtended ? pattern.find_first_of("*?[(") != pattern.npos
                                           : is_glob(pattern) || first_group(pattern);
}

Truth match_pattern(std::string_view pattern, std::string_view text) {
  if (contains(pattern, kHole)) {
    return both(Truth::maybe, match_pattern(replace_all(pattern, {&kHole, 1}, "*"), text));
  }
  if (pattern.size() * (text.size() + pattern.size()) > kMostComparisons) return Truth::maybe;
  if (pattern.find_first_of("?[") != pattern.npos && !is_ascii(text)) return Truth::maybe;
  if (!first_group(pattern)) return glob_truth(pattern, text);
  if (contains(text, kHole) || std::max(pattern.size(), text.size()) > kLongestExtended) return Truth::maybe;
  ExtendedMatcher matcher;
  const bool found = matcher.match(pattern, text);
  return matcher.gave_up() ? Truth::maybe : truth(found);
}

}  // namespace seatbelt::bash
