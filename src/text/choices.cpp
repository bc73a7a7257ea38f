#include "text/choices.hpp"

#include <optional>
#include <utility>

#include "text/strings.hpp"

namespace seatbelt {
namespace {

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
