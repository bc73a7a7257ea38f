#include "audit/arguments.hpp"

#include <algorithm>
#include <vector>

#include "base/strings.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMostValues = 64, kLongestText = 512, kLongestLabel = 64;
constexpr std::string_view kRest = "…";

class ArgumentWriter {
 public:
  explicit ArgumentWriter(const Detector& detector) : detector_(detector) {}

  std::string write(const Json& value, bool is_secret = false) {
    ++values_;
    if (!value) return "null";
    if (is_secret && !value.boolean()) return json_quote(kRedacted);
    if (const auto text = value.text()) return json_quote(start_of(*text));
    if (value.is_array()) return array(value.elements());
    return value.is_object() ? object(value) : value.compact();
  }

 private:
  std::string start_of(std::string_view text) const {
    return redact_start(text, kLongestText, detector_).append(text.size() > kLongestText ? kRest : "");
  }

  /// Whether it is a few words that say that some other value is a secret: `DB_PASSWORD`, `Password field`.
  bool names_secret(std::string_view label) const {
    if (label.size() > kLongestLabel) return false;
    const auto is_secret = [&](std::string_view name) {
      return detector_.secrecy_of(trim(name, "-#")) != Secrecy::none;
    };
    return is_secret(label) || std::ranges::any_of(split_words(label, " :=[]\"'"), is_secret);
  }
  bool is_label(const Json& value) const { return value.text() && names_secret(*value.text()); }

  /// As in `["--password", "x"]`.
  std::string array(const std::vector<Json>& elements) {
    std::vector<std::string> written;
    for (std::size_t at = 0; at < elements.size() && values_ < kMostValues; ++at)
      written.push_back(write(elements[at], at > 0 && is_label(elements[at - 1])));
    if (written.size() < elements.size()) written.push_back(json_quote(kRest));
    return json_array(written);
  }

  /// As in `{"password": "x"}`, and in `{"name": "DB_PASSWORD", "value": "x"}`.
  std::string object(const Json& members) {
    const std::vector<std::string> keys = members.keys();
    const auto is_content = [](std::string_view key) {
      return has_word("value values text data content", lower(key));
    };
    const auto has_label = [&] {
      return keys.size() > kMostValues ||
             std::ranges::any_of(keys, [&](auto& key) { return !is_content(key) && is_label(members[key]); });
    };
    JsonObject written;
    for (const std::string& key : keys) {
      if (values_ >= kMostValues) return written.text(kRest, kRest).str();
      written.json(start_of(key), write(members[key], names_secret(key) || (is_content(key) && has_label())));
    }
    return written.str();
  }

  const Detector& detector_;
  std::size_t values_ = 0;
};

}  // namespace

std::string redacted_arguments(const Json& input, const Detector& detector) {
  return ArgumentWriter(detector).write(input);
}

}  // namespace seatbelt
