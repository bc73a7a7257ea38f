#include "shell/words/braces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <string_view>

#include "effect/limits.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

constexpr long long kLongestRange = 1000;
constexpr std::size_t kLongestNumber = 18;

std::optional<BraceExpansion> range_of(std::string_view text) {
  if (text.size() > 3 * kLongestNumber + 4) return std::nullopt;
  const std::vector<std::string_view> ends = split(text, '.');
  if ((ends.size() != 3 && ends.size() != 5) || !ends[1].empty() || !ends[ends.size() - 2].empty())
    return std::nullopt;
  const auto is_one_letter = [](std::string_view end) { return end.size() == 1 && is_letter(end[0]); };
  const bool of_letters = is_one_letter(ends[0]) && is_one_letter(ends[2]);
  const auto number = [](std::string_view end) {
    return end.size() <= kLongestNumber ? parse_integer(end) : std::nullopt;
  };
  const std::optional<long long> first = of_letters ? ends[0][0] : number(ends[0]);
  const std::optional<long long> last = of_letters ? ends[2][0] : number(ends[2]);
  const std::optional<long long> given_step = ends.size() == 5 ? number(ends[4]) : 1;
  if (!first || !last || !given_step) return std::nullopt;

  const auto is_padded = [](std::string_view end) {
    return end.size() > 1 && (end[0] == '0' || end.starts_with("-0"));
  };
  const std::size_t width =
      is_padded(ends[0]) || is_padded(ends[2]) ? std::max(ends[0].size(), ends[2].size()) : 1;
  const long long step = std::max(std::abs(*given_step), 1LL) * (*first <= *last ? 1 : -1);
  const auto item = [&](long long index) {
    const long long at = *first + index * step;
    return of_letters ? std::string{static_cast<char>(at)} : fmt::format("{:0{}}", at, width);
  };
  const long long steps = (*last - *first) / step;
  if (steps >= kLongestRange) return BraceExpansion{item(0), {kHole}, item(steps)};
  BraceExpansion items;
  for (long long index = 0; index <= steps; ++index) items.push_back(item(index));
  return items;
}

class Expander {
 public:
  /// Pairs up the braces that stand in unquoted text.
  explicit Expander(const Word& word) : source_(word.source) {
    std::vector<Group> open;
    for (const Part& part : word.parts) {
      const std::less<const char*> before;
      const bool is_in_source = !before(part.text.data(), source_.data()) &&
                                before(part.text.data(), source_.data() + source_.size());
      if (part.kind != Part::Kind::text || part.quoted || !is_in_source) continue;
      for (const char& c : part.text) {
        const auto at = static_cast<std::size_t>(&c - source_.data());
        if (c == '{') open.emplace_back();
        if (open.empty() || !contains("{,}", c)) continue;
        open.back().push_back(at);
        if (c != '}') continue;
        if (open.back().size() > 2 || range_of(between(open.back()[0], at)))
          groups_.push_back(std::move(open.back()));
        open.pop_back();
      }
    }
    std::sort(groups_.begin(), groups_.end());
  }

  bool has_groups() const { return !groups_.empty(); }

  /// Expands the source from `start` up to `end`. Groups are met in the order in which they open.
  BraceExpansion expand(std::size_t start, std::size_t end, std::size_t depth) {
    if (depth > kMaxNesting)
      throw LimitExceeded("Braces are nested more than " + std::to_string(kMaxNesting) + " deep.");
    BraceExpansion words{""};
    while (next_ < groups_.size() && groups_[next_].front() < end) {
      const Group& group = groups_[next_++];
      words = product(words, source_.substr(start, group.front() - start), items_of(group, depth));
      start = group.back() + 1;
    }
    return product(words, source_.substr(start, end - start), {""});
  }

 private:
  /// The offsets of `{`, of each comma, and of `}`.
  using Group = std::vector<std::size_t>;

  std::string_view between(std::size_t left, std::size_t right) const {
    return source_.substr(left + 1, right - left - 1);
  }

  static void check_size(std::size_t words, std::size_t bytes) {
    if (words <= kMaxExpansion && bytes <= kMaxPayloadBytes) return;
    throw LimitExceeded("Braces expand to more than " + std::to_string(kMaxExpansion) + " words or " +
                        std::to_string(kMaxPayloadBytes) + " bytes.");
  }

  BraceExpansion items_of(const Group& group, std::size_t depth) {
    if (group.size() == 2) return *range_of(between(group[0], group[1]));
    BraceExpansion items;
    for (std::size_t at = 0; at + 1 < group.size(); ++at) {
      BraceExpansion more = expand(group[at] + 1, group[at + 1], depth + 1);
      std::move(more.begin(), more.end(), std::back_inserter(items));
      check_size(items.size(), 0);
    }
    return items;
  }

  BraceExpansion product(const BraceExpansion& heads, std::string_view middle, const BraceExpansion& tails) {
    check_size(heads.size() * tails.size(), 0);
    BraceExpansion words;
    for (const std::string& head : heads) {
      for (const std::string& tail : tails) {
        bytes_ += words.emplace_back(head).append(middle).append(tail).size();
        check_size(0, bytes_);
      }
    }
    return words;
  }

  std::string_view source_;
  std::vector<Group> groups_;
  std::size_t next_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::optional<BraceExpansion> expand_braces(const Word& word) {
  if (!contains(word.source, '{')) return std::nullopt;
  Expander expander(word);
  return expander.has_groups() ? std::optional(expander.expand(0, word.source.size(), 0)) : std::nullopt;
}

}  // namespace seatbelt::bash
