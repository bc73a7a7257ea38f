#include "authoring/spelling.hpp"

#include "agents/json.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::string policy_string(std::string_view text) {
  return printable(text) == text ? json_quote(text) : ascii_json(json_quote(text));
}

std::optional<std::string> pattern_word(std::string_view glob) {
  if (contains(glob, '`') || printable(glob) != glob) return std::nullopt;
  if (glob.empty()) return R"("")";
  if (glob == "...") return "\\...";
  return escape(glob, " '\"()|&;<>$");
}

std::string under_home(const std::string& path, std::string_view home) {
  return home != "/" && is_within(path, home) ? "~" + path.substr(home.size()) : path;
}

}  // namespace seatbelt
