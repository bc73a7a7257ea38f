#include "shell/words/operators.hpp"

#include <algorithm>
#include <string>

#include "effect/limits.hpp"
#include "shell/words/patterns.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// A search tries a pattern on each start or end of a value, and gives up after this many bytes.
constexpr std::size_t kMostBytesTried = 1U << 20U;

class Search {
 public:
  explicit Search(std::string_view pattern)
      : pattern_(pattern),
        longest_(pattern.find_first_of("*(") == pattern.npos ? pattern.size() : std::string::npos),
        in_doubt_(contains(pattern, kHole)) {}

  bool in_doubt() const { return in_doubt_; }

  /// The length of the shortest or longest match at one end of the text.
  std::optional<std::size_t> at_end(std::string_view text, bool from_start, bool longest) {
    const std::size_t most = std::min(text.size(), longest_);
    for (std::size_t tried = 0; tried <= most && !in_doubt_; ++tried) {
      const std::size_t length = longest ? most - tried : tried;
      const Truth found = match_pattern(pattern_, text.substr(from_start ? 0 : text.size() - length, length));
      bytes_ += length + pattern_.size();
      in_doubt_ = found == Truth::maybe || bytes_ > kMostBytesTried;
      if (found == Truth::yes) return length;
    }
    return std::nullopt;
  }

 private:
  std::string_view pattern_;
  std::size_t longest_;
  bool in_doubt_;
  std::size_t bytes_ = 0;
};

void append_replacement(std::string& text, std::string_view replacement, std::string_view match) {
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const bool is_match = replacement[at] == '&';
    if (replacement[at] == '\\' && at + 1 < replacement.size()) ++at;
    text += is_match ? match : replacement.substr(at, 1);
  }
}

}  // namespace

Value strip(const Value& value, std::string_view operation, std::string_view pattern) {
  const bool from_start = operation[0] == '#';
  const bool longest = operation.size() == 2 && has_wildcards(pattern);
  const std::string_view text = value.pattern;
  const std::string_view head = known_start(text);
  const std::string_view tail = known_end(text);
  Search search(pattern);
  const std::optional<std::size_t> length = search.at_end(from_start ? head : tail, from_start, longest);
  if (search.in_doubt()) return value.blurred();
  if (value.is_known() || (length && !longest)) {
    return value.with(text.substr(from_start ? length.value_or(0) : 0, text.size() - length.value_or(0)));
  }
  // The match reaches into a hole. A short one is taken to end there, so `${file%.txt}` keeps its folder.
  if (longest) return value.blurred();
  return value.with(from_start ? kHole + std::string(tail) : std::string(head) + kHole);
}

Value replace(const Value& value, std::string_view operation, std::string_view pattern,
              std::string_view replacement) {
  const std::string_view text = value.pattern;
  if (!value.is_known()) return value.blurred();
  Search search(pattern);
  std::string result;
  if (operation == "/#" || operation == "/%") {
    const std::optional<std::size_t> length = search.at_end(text, operation == "/#", true);
    if (!length) return search.in_doubt() ? value.blurred() : value;
    const std::size_t start = operation == "/#" ? 0 : text.size() - *length;
    result = text.substr(0, start);
    append_replacement(result, replacement, text.substr(start, *length));
    return value.with(result.append(text.substr(start + *length)));
  }
  if (pattern.empty()) return value;
  if (text.empty() && search.at_end(text, true, true)) append_replacement(result, replacement, text);
  for (std::size_t at = 0; at < text.size() && !search.in_doubt() && result.size() <= kMaxCommandBytes;) {
    const std::size_t length = search.at_end(text.substr(at), true, true).value_or(0);
    if (length == 0) {
      result += text[at++];
      continue;
    }
    append_replacement(result, replacement, text.substr(at, length));
    at += length;
    if (operation == "/") return value.with(result.append(text.substr(at)));
  }
  return search.in_doubt() || result.size() > kMaxCommandBytes ? value.blurred() : value.with(result);
}

Value change_case(Value value, std::string_view operation, std::string_view pattern) {
  if (contains(pattern, kHole) || !is_ascii(value.pattern)) return value.blurred();
  for (char& c : value.pattern) {
    if (is_letter(c) && (pattern.empty() || match_pattern(pattern, {&c, 1}) == Truth::yes)) {
      const bool to_upper = operation[0] == '^' || (operation[0] == '~' && c == lower(c));
      c = to_upper ? static_cast<char>(lower(c) - 'a' + 'A') : lower(c);
    }
    if (operation.size() == 1) break;
  }
  return value;
}

Value substring(const Value& value, long long offset, std::optional<long long> length) {
  const std::string_view text = value.pattern;
  const auto known = std::ssize(known_start(text));
  if (!is_ascii(text)) return value.blurred();
  const bool lies_before_hole = offset >= 0 && length && *length >= 0 && *length <= known - offset;
  if (!value.is_known() && !lies_before_hole) {
    return offset >= 0 && offset <= known && !length
               ? value.with(text.substr(static_cast<std::size_t>(offset)))
               : value.blurred();
  }
  const long long start = offset < 0 ? known + offset : offset;
  if (start < 0 || start > known) return value.with("");
  const long long count = !length ? known : *length < 0 ? known - start + *length : *length;
  return value.with(
      text.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(std::max(count, 0LL))));
}

}  // namespace seatbelt::bash
