// The paths of Machine that are not files: /dev/null, descriptors and bash's /dev/tcp.
#include "machine/devices.hpp"

#include <utility>

#include "machine/machine.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kTerminal = "/dev/tty";

std::optional<Value> socket_of(const Value& path) {
  if (!path.pattern.starts_with("/dev/tcp/") && !path.pattern.starts_with("/dev/udp/")) return std::nullopt;
  const auto parts = split(path.pattern, '/');
  return path.with("[" + std::string(parts[3]) + "]:" + std::string(parts.size() > 4 ? parts[4] : ""));
}

bool is_generator(std::string_view path) {
  return has_word("/dev/zero /dev/full /dev/random /dev/urandom", path);
}

Value* offer_at(std::optional<int> descriptor, std::vector<Value>& offers) {
  const bool offered =
      descriptor && *descriptor >= kFirstOffer && *descriptor - kFirstOffer < std::ssize(offers);
  return offered ? &offers[static_cast<std::size_t>(*descriptor - kFirstOffer)] : nullptr;
}

}  // namespace

std::optional<int> descriptor_named(std::string_view path) {
  if (path == "/dev/stdin") return 0;
  if (path == "/dev/stdout") return 1;
  if (path == "/dev/stderr") return 2;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    const auto number = path.starts_with(folder) ? parse_integer(path.substr(folder.size())) : std::nullopt;
    if (number && std::in_range<int>(*number)) return static_cast<int>(*number);
  }
  return std::nullopt;
}

Value Machine::offer(Value contents) {
  offers_.push_back(std::move(contents));
  return {"/dev/fd/" + std::to_string(kFirstOffer + std::ssize(offers_) - 1)};
}

std::optional<Value> Machine::read_device(const Value& path, const Scope& scope) {
  if (path.pattern == "/dev/null") return Value{};
  if (const auto socket = socket_of(path)) return Value::unknown(connect(*socket, scope));
  const auto descriptor = descriptor_named(path.pattern);
  if (const Value* offered = offer_at(descriptor, offers_)) return *offered;
  if (descriptor || path.pattern == kTerminal || is_generator(path.pattern)) return Value::unknown();
  return std::nullopt;
}

bool Machine::write_device(const Value& path, const Value& contents, const Scope& scope) {
  const auto descriptor = descriptor_named(path.pattern);
  if (const auto socket = socket_of(path)) {
    const bool only_opens = contents.pattern.empty();
    connect(*socket, scope, only_opens ? std::nullopt : std::optional(contents.flow));
  } else if (Value* offered = offer_at(descriptor, offers_)) {
    flows().append(*offered, contents);
  } else if (descriptor || path.pattern == kTerminal) {
    print(contents.flow, scope);
  } else {
    return path.pattern == "/dev/null" || is_generator(path.pattern);
  }
  return true;
}

}  // namespace seatbelt
