#include "lang/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <vector>

#include "lang/codes.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

struct Known {
  enum class Value : std::uint8_t { choice, count, text };
  std::string_view name;
  Value value;
  std::string_view choices;
};

constexpr long long kMaxCount = 1'000'000;

constexpr Known kSettings[] = {
    {"approve", Known::Value::choice, "on off"},
    {"mode", Known::Value::choice, "enforce audit"},
    {"escalation.row", Known::Value::count},
    {"escalation.total", Known::Value::count},
    {"escalation.secret-minutes", Known::Value::count},
    {"log", Known::Value::choice, "on off"},
    {"log.max-megabytes", Known::Value::count},
    {"log.max-days", Known::Value::count},
    {"classifier.api", Known::Value::choice, "anthropic openai"},
    {"classifier.url", Known::Value::text},
    {"classifier.model", Known::Value::text},
    {"classifier.key-env", Known::Value::text},
    {"classifier.timeout", Known::Value::count},
    {"classifier.environment", Known::Value::text},
    {"classifier.command", Known::Value::text},
};

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(kSettings, std::back_inserter(names), &Known::name);
  return names;
}

void check_value(const Known& known, const syntax::Token& value, const syntax::File& file,
                 Diagnostics& diagnostics) {
  const auto refuse = [&](std::string_view allowed) {
    report(diagnostics, Code::bad_value, file.source, value.span,
           fmt::format("`{}` cannot be {}", known.name, cited(value.text)),
           fmt::format("it takes {}", allowed));
  };
  if (known.value == Known::Value::choice && !has_word(known.choices, value.text)) {
    refuse(replace_all(known.choices, " ", " or "));
  } else if (known.value == Known::Value::count) {
    const long long count = parse_integer(value.text).value_or(-1);
    if (count < 0 || count > kMaxCount) refuse(fmt::format("a whole number from 0 to {}", kMaxCount));
  }
}

}  // namespace

void check_settings(const syntax::File& file, Diagnostics& diagnostics) {
  std::bitset<std::size(kSettings)> seen;
  for (const auto& [name, value] : file.settings) {
    const Known* known = std::ranges::find(kSettings, std::string_view(name.text), &Known::name);
    if (known == std::end(kSettings)) {
      report_unknown(diagnostics, Code::unknown_setting, file.source, name.span, "setting", setting_names());
      continue;
    }
    if (seen[known - kSettings]) {
      report(diagnostics, Code::redefined_name, file.source, name.span,
             fmt::format("`{}` is set twice in this file", known->name),
             "order means nothing, so keep only one");
    }
    seen.set(known - kSettings);
    check_value(*known, value, file, diagnostics);
  }
}

}  // namespace seatbelt
