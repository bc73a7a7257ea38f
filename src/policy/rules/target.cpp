#include "policy/rules/target.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <vector>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

constexpr long long kAddressBits = 128;
constexpr long long kMappedPrefixBits = 96;

/// An IPv4 address is mapped into IPv6.
std::optional<std::string> address_bytes(const std::string& host) {
  if (host.empty() || contains(host, kHole) || !(is_digit(host[0]) || contains(host, ':')))
    return std::nullopt;
  std::string bytes(sizeof(in6_addr), '\0');
  const std::string as_six = contains(host, ':') ? host : "::ffff:" + host;
  return inet_pton(AF_INET6, as_six.c_str(), bytes.data()) == 1 ? std::optional(bytes) : std::nullopt;
}

/// Takes a final `separator` and number off the text.
std::optional<long long> take_number(std::string_view& text, char separator) {
  const auto at = text.rfind(separator);
  const auto number = at == text.npos ? std::nullopt : parse_integer(text.substr(at + 1));
  if (number) text = text.substr(0, at);
  return number;
}

Target compile_word(std::string_view word, syntax::Type type, flat::Arena& arena) {
  if (word == "any") return {.kind = Target::Kind::any};
  if (word == "unknown") return {.kind = Target::Kind::unknown};
  const auto computed = type == syntax::Type::paths ? syntax::kComputedSets.find(word) : std::nullopt;
  return {.kind = Target::Kind::set,
          .type = type,
          .computed = computed.value_or(ComputedSet::none),
          .text = arena.text(word)};
}

Target compile_path(std::string_view text, flat::Arena& arena) {
  Target target{.kind = Target::Kind::path, .folders_only = text.size() > 1 && text.ends_with('/')};
  std::string glob(text);
  if (text == "~" || text.starts_with("~/")) {
    target.anchor = Target::Anchor::home;
    glob[0] = '.';
  } else if (text.starts_with("**/")) {
    glob.insert(0, 1, '/');
  } else if (!text.starts_with('/')) {
    target.anchor = Target::Anchor::policy_folder;
  }
  glob = normalise_path(glob);
  // A folder covers what is below it anyway.
  if (base_name(glob) == "**") glob.pop_back();
  target.text = arena.text(glob);
  return target;
}

Target compile_domain(std::string_view text, flat::Arena& arena) {
  const Domain domain = parse_domain(text);
  return {.kind = domain.bits ? Target::Kind::network : Target::Kind::host,
          .bits = domain.bits.value_or(0),
          .port = domain.port,
          .text = arena.text(domain.host)};
}

void compile_target(const syntax::Token& token, syntax::Type type, flat::Arena& arena,
                    std::vector<Target>& out) {
  if (token.kind == syntax::Token::Kind::word) {
    out.push_back(compile_word(token.text, type, arena));
  } else if (type == syntax::Type::commands) {
    out.push_back({.kind = Target::Kind::command, .pattern = compile_pattern(token.text, arena)});
  } else if (type == syntax::Type::paths) {
    for (const std::string& glob : expand_choices(token.text)) out.push_back(compile_path(glob, arena));
  } else if (type == syntax::Type::domains) {
    out.push_back(compile_domain(token.text, arena));
  } else {
    out.push_back({.kind = Target::Kind::name, .text = arena.text(token.text)});
  }
}

TargetList compile_list(const std::vector<syntax::Target>& written, syntax::Type type, flat::Arena& arena) {
  constexpr std::size_t kShortestIndexed = 4;
  std::vector<Target> targets;
  for (const syntax::Target& target : written) {
    const std::size_t first = targets.size();
    compile_target(target.token, type, arena, targets);
    for (std::size_t at = first; at < targets.size(); ++at) targets[at].itself = target.itself;
  }
  std::vector<Index::Entry> entries;
  KeyPicker picker;
  for (std::uint32_t item = 0; targets.size() >= kShortestIndexed && item < targets.size(); ++item) {
    Keys keys;
    picker.add_keys(targets[item], keys);
    for (const Key key : keys) entries.push_back({key, item});
  }
  return {arena.list(targets), Index::of(entries, arena)};
}

void add_target_keys(const Target& target, Keys& keys) {
  switch (target.kind) {
    case Target::Kind::command:
      return add_pattern_keys(target.pattern, keys);
    case Target::Kind::path:
      return keys.push_back(path_glob_key(target.text));
    case Target::Kind::host:
      return keys.push_back(host_glob_key(target.text));
    case Target::Kind::name:
      return keys.push_back(name_glob_key(target.text));
    default:
      return keys.push_back(kAlways);
  }
}

}  // namespace

Domain parse_domain(std::string_view text) {
  Domain domain;
  const bool bare_ipv6 =
      std::count(text.begin(), text.end(), ':') > 1 && text.find_first_of("]/") == text.npos;
  if (!bare_ipv6) domain.port = static_cast<std::uint16_t>(take_number(text, ':').value_or(0));
  auto bits = take_number(text, '/');
  const bool is_ipv6 = contains(text, ':');
  if (is_ipv6) text = trim(text, "[]");
  if (!bits) bits = take_number(text, '/');
  if (text.ends_with('.')) text.remove_suffix(1);
  domain.host = lower(text);
  if (const auto bytes = address_bytes(domain.host)) {
    const long long counted = bits ? *bits + (is_ipv6 ? 0 : kMappedPrefixBits) : kAddressBits;
    domain.host = *bytes;
    domain.bits = static_cast<std::uint8_t>(std::clamp(counted, 0LL, kAddressBits));
  }
  return domain;
}

bool is_in_network(const std::string& host, std::string_view network, unsigned bits) {
  const auto bytes = address_bytes(host);
  const std::size_t whole = bits / 8;
  if (!bytes || !bytes->starts_with(network.substr(0, whole))) return false;
  return bits % 8 == 0 || static_cast<unsigned char>((*bytes)[whole] ^ network[whole]) >> (8 - bits % 8) == 0;
}

Targets compile_targets(const syntax::Targets& targets, syntax::Type type, flat::Arena& arena) {
  Targets compiled{compile_list(targets.included, type, arena), compile_list(targets.excepted, type, arena)};
  compiled.asks_git =
      std::any_of(compiled.included.targets.begin(), compiled.included.targets.end(),
                  [](const Target& target) { return target.computed == ComputedSet::unsaved; });
  return compiled;
}

void KeyPicker::add_keys(const Target& target, Keys& keys) {
  constexpr std::uint32_t kCrowded = 8;
  add_target_keys(target, keys);
  if (target.kind != Target::Kind::path) return;
  Key& best = keys.back();
  for (std::string_view glob = target.text; loads_[best] >= kCrowded && contains(glob, '/');) {
    glob = glob.substr(0, glob.rfind('/'));
    const Key key = path_glob_key(glob);
    if (key != kAlways && loads_[key] < loads_[best]) best = key;
  }
  ++loads_[best];
}

}  // namespace seatbelt
