#include "authoring/import/entry.hpp"

#include <nlohmann/json.hpp>

#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::string program_subject(std::string_view program) { return "Bash " + std::string(base_name(program)); }

std::string policy_string(std::string_view text) {
  const bool only_ascii = printable(text) != text;
  return nlohmann::json(text).dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
}

std::optional<std::string> pattern_word(std::string_view glob) {
  if (contains(glob, '`') || printable(glob) != glob) return std::nullopt;
  if (glob.empty()) return R"("")";
  if (glob == "...") return "\\...";
  std::string word;
  for (const char c : glob) {
    if (contains(" '\"()|&;<>$", c)) word += '\\';
    word += c;
  }
  return word;
}

}  // namespace seatbelt
