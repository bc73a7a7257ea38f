#include "guard/logbook.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdint>

#include "guard/fingerprint.hpp"
#include "guard/layers.hpp"
#include "host/places.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::optional<LogSettings> log_settings(const Policy& policy, const Host& host) {
  const auto setting = [&](std::string_view name) { return policy.setting(name, Layer::user).value_or(""); };
  if (setting("log") == "off") return std::nullopt;
  LogSettings settings{log_folder(state_folder(host))};
  settings.days = parse_integer(setting("log.max-days")).value_or(settings.days);
  settings.megabytes = parse_integer(setting("log.max-megabytes")).value_or(settings.megabytes);
  return settings;
}

std::string new_entry_id() {
  constexpr std::size_t kDigits = 12;
  const auto time = std::chrono::system_clock::now().time_since_epoch().count();
  std::uint64_t digest = quick_digest(std::to_string(time) + " " + std::to_string(getpid()));
  std::string id;
  for (; id.size() < kDigits; digest /= 16) id += "0123456789abcdef"[digest % 16];
  return id;
}

void log_consent(std::string_view entry, const Host& host) {
  if (const auto settings = log_settings(load_layers({}, host).trusted(), host))
    log_approval(*settings, entry);
}

}  // namespace seatbelt
