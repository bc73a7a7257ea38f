#include "base/glob.hpp"

#include <cctype>
#include <optional>
#include <utility>

#include "base/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kSpecial = "*?[]\\";

bool in_class(std::string_view name, char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (name == "alpha") return is_letter(c);
  if (name == "digit") return is_digit(c);
  if (name == "alnum") return is_letter(c) || is_digit(c);
  if (name == "upper") return std::isupper(byte) != 0;
  if (name == "lower") return std::islower(byte) != 0;
  if (name == "space") return std::isspace(byte) != 0;
  if (name == "blank") return std::isblank(byte) != 0;
  if (name == "punct") return std::ispunct(byte) != 0;
  if (name == "xdigit") return std::isxdigit(byte) != 0;
  return std::isprint(byte) != 0;
}

struct GlobStep {
  bool matches;
  std::size_t length;
};

/// Tries the bracket expression that starts the pattern; nothing if it is never closed.
std::optional<GlobStep> try_bracket(std::string_view pattern, char c) {
  const bool negated = pattern.size() > 1 && (pattern[1] == '!' || pattern[1] == '^');
  const std::size_t first = negated ? 2 : 1;
  bool found = false;
  for (std::size_t at = first; at < pattern.size(); ++at) {
    if (pattern[at] == ']' && at > first) return GlobStep{found != negated, at + 1};
    const bool opens_class = pattern[at] == '[' && pattern.substr(at + 1).starts_with(':');
    const auto class_end = opens_class ? pattern.find(":]", at + 2) : pattern.npos;
    if (class_end != pattern.npos) {
      found = found || in_class(pattern.substr(at + 2, class_end - at - 2), c);
      at = class_end + 1;
      continue;
    }
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    const char low = pattern[at];
    if (at + 2 < pattern.size() && pattern[at + 1] == '-' && pattern[at + 2] != ']') at += 2;
    found = found || (c >= low && c <= pattern[at]);
  }
  return std::nullopt;
}

/// Tries the element that starts the pattern, which is not `*`, on one character.
GlobStep try_element(std::string_view pattern, char c) {
  if (pattern[0] == '?') return {true, 1};
  if (pattern[0] == '\\' && pattern.size() > 1) return {pattern[1] == c, 2};
  if (pattern[0] == '[') {
    if (const auto step = try_bracket(pattern, c)) return *step;
  }
  return {pattern[0] == c, 1};
}

/// The glob once for each alternative of its first innermost choice; nothing if it has no choice.
std::optional<std::vector<std::string>> expand_one(std::string_view glob, bool as_wildcard) {
  std::size_t open = glob.npos;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '{') open = at;
    if (glob[at] == '}' && open != glob.npos && contains(glob.substr(open, at - open), ',')) {
      std::vector<std::string> globs;
      for (const auto choice : split(as_wildcard ? "*" : glob.substr(open + 1, at - open - 1), ',')) {
        globs.push_back(std::string(glob.substr(0, open)).append(choice).append(glob.substr(at + 1)));
      }
      return globs;
    }
    if (glob[at] == '}') open = glob.npos;
    if (glob[at] == '\\') ++at;
  }
  return std::nullopt;
}

}  // namespace

bool is_glob(std::string_view pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '*' || c == '?' || (c == '[' && try_bracket(pattern.substr(at), 'x'))) return true;
    if (c == '\\') ++at;
  }
  return false;
}

std::string glob_escape(std::string_view text) { return escape(text, kSpecial); }

std::string glob_unescape(std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    text += pattern[at];
  }
  return text;
}

bool glob_match(std::string_view pattern, std::string_view text) {
  const auto is_plain = [](char c) { return c != '*' && c != '?' && c != '[' && c != ']' && c != '\\'; };
  if (!pattern.empty() && ((is_plain(pattern.front()) && !text.starts_with(pattern.front())) ||
                           (is_plain(pattern.back()) && !text.ends_with(pattern.back()))))
    return false;
  // Only the latest `*` ever needs to take more text, so there is one point to go back to.
  std::size_t p = 0, t = 0, after_star = pattern.npos, star_took = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_took = t;
      if (p == pattern.size()) return true;
      continue;
    }
    const GlobStep step =
        p < pattern.size() && text[t] != kHole ? try_element(pattern.substr(p), text[t]) : GlobStep{};
    if (step.matches) {
      p += step.length;
      ++t;
    } else if (after_star != pattern.npos) {
      p = after_star;
      t = star_took =
          is_plain(pattern[p]) ? std::min(text.find(pattern[p], star_took + 1), text.size()) : star_took + 1;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == pattern.npos;
}

Truth glob_truth(std::string_view pattern, std::string_view text) {
  if (glob_match(pattern, text)) return Truth::yes;
  if (!contains(text, kHole)) return Truth::no;
  const auto start = pattern.substr(0, pattern.find_first_of(kSpecial));
  const auto end = pattern.substr(pattern.find_last_of(kSpecial) + 1);
  const auto head = known_start(text), tail = known_end(text);
  const bool fits =
      (start.starts_with(head) || head.starts_with(start)) && (end.ends_with(tail) || tail.ends_with(end));
  return fits ? Truth::maybe : Truth::no;
}

std::vector<std::string> expand_choices(std::string_view glob) {
  constexpr std::size_t kMaxGlobs = 1024;
  constexpr std::size_t kLongest = 4096;
  std::vector<std::string> done;
  for (std::vector<std::string> waiting{std::string(glob)}; !waiting.empty();) {
    std::string next = std::move(waiting.back());
    waiting.pop_back();
    const bool too_many = done.size() + waiting.size() > kMaxGlobs;
    if (const auto globs = next.size() <= kLongest ? expand_one(next, too_many) : std::nullopt) {
      waiting.insert(waiting.end(), globs->rbegin(), globs->rend());
    } else {
      done.push_back(std::move(next));
    }
  }
  return done;
}

}  // namespace seatbelt
