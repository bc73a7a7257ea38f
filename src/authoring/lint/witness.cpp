#include "authoring/lint/witness.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <utility>

#include "commands/analyse.hpp"
#include "host/memory_host.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

constexpr std::string_view kFiller = "qzq";
constexpr std::size_t kMaxWitnesses = 64;

std::string filled(std::string_view glob) {
  std::string text;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '*') {
      text += kFiller;
    } else if (glob[at] == '?') {
      text += kFiller[0];
    } else {
      text += glob[glob[at] == '\\' && at + 1 < glob.size() ? ++at : at];
    }
  }
  return text;
}

/// The first or the last address of a network, as effects spell it.
std::string address_in(const Target& network, bool last) {
  constexpr std::string_view kMapped = "::ffff:";
  std::string bytes(network.text.view());
  for (unsigned bit = network.bits; bit < 8 * bytes.size(); ++bit) {
    const unsigned byte = static_cast<unsigned char>(bytes[bit / 8]), mask = 0x80U >> (bit % 8);
    bytes[bit / 8] = static_cast<char>(last ? byte | mask : byte & ~mask);
  }
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  const std::string_view text = inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
  return std::string(text.starts_with(kMapped) ? text.substr(kMapped.size()) : text);
}

class Collector {
 public:
  Collector(syntax::Type type, const Policy& policy) : type_(type), policy_(policy) {}

  void add(const Target& target, const std::string& folder) {
    using enum Target::Kind;
    // No one text stands for a class of characters, or for what is unknown.
    const bool has_class = target.kind != network && contains(target.text, '[');
    if (steps_left_-- <= 0 || found.list.size() >= kMaxWitnesses || has_class || target.kind == unknown) {
      found.is_complete = false;
    } else if (target.kind == set) {
      add_set(target);
    } else if (target.kind == command) {
      add_commands(target.pattern);
    } else if (target.kind == path) {
      const std::string_view start = target.anchor == Target::Anchor::home ? MemoryHost::kHome : folder;
      add_paths(normalise_path(join_path(start, filled(replace_all(target.text, "**", "*/*")))), target);
    } else if (target.kind == network) {
      for (const bool last : {false, true}) found.list.push_back({address_in(target, last), target.port});
    } else if (target.kind == any) {
      found.list.push_back({filled(type_ == syntax::Type::paths ? "/*/*" : "*")});
    } else {
      found.list.push_back({filled(target.text), target.port});
    }
  }

  Witnesses found;

 private:
  void add_paths(const std::string& path, const Target& target) {
    found.list.push_back({.text = path, .is_folder = target.folders_only});
    if (!target.itself) found.list.push_back({join_path(path, filled("*/*"))});
  }

  void add_set(const Target& set) {
    if (set.computed == ComputedSet::project) add_paths(std::string(MemoryHost::kProject), set);
    if (set.computed != ComputedSet::project && set.computed != ComputedSet::none) found.is_complete = false;
    const Policy::Part* const user = user_;
    for (const Policy::Part& part : policy_.parts_defining(set.text, *user)) {
      user_ = &part;
      const std::string folder = part.folder.empty() ? std::string(MemoryHost::kProject) : part.folder;
      for (const NamedSet& named : part.unit->sets_named(set.text)) {
        for (const Target& member : named.targets.included.targets) add(member, folder);
      }
    }
    user_ = user;
  }

  /// Each way through the choices, with and without one more operand.
  void add_commands(const CommandPattern& pattern) {
    std::vector<std::string> lines{""};
    for (const auto& word : pattern.words) {
      std::vector<std::string> longer;
      for (const std::string& line : lines) {
        for (const std::string_view choice : word) {
          if (longer.size() < kMaxWitnesses && !contains(choice, '['))
            longer.push_back(line + shell_quote(filled(choice)) + ' ');
        }
      }
      found.is_complete = found.is_complete && longer.size() == lines.size() * word.size();
      lines = std::move(longer);
    }
    for (const std::string& line : lines) {
      found.list.push_back({line});
      found.list.push_back({line + std::string(kFiller)});
    }
  }

  syntax::Type type_;
  const Policy& policy_;
  /// The part in which the target at hand stands.
  const Policy::Part* user_ = &policy_.parts.back();
  int steps_left_ = 4 * kMaxWitnesses;
};

}  // namespace

Witnesses witnesses_of(const Target& target, syntax::Type type, const Policy& policy,
                       const std::string& folder) {
  Collector collector(type, policy);
  collector.add(target, folder);
  return std::move(collector.found);
}

Probe probe(const Witness& witness, EffectKind kind, const Policy& policy, const std::string& folder) {
  MemoryHost host;
  if (syntax::type_of(kind) == syntax::Type::paths && host.kind(witness.text) == FileKind::missing) {
    witness.is_folder ? host.add_folder(witness.text) : host.add_file(witness.text);
  }
  Call call{.folder = folder, .workspace = folder};
  if (kind == EffectKind::run) call.actions = {action::Shell{witness.text}};
  if (kind == EffectKind::read) call.actions = {action::Read{witness.text}};

  Probe result;
  auto& effects = result.analysis.effects;
  if (call.actions.empty()) {
    effects.push_back({.kind = kind, .target = {witness.text}, .port = witness.port});
  } else {
    result.analysis = analyse(call, policy, host);
  }
  result.effect = static_cast<EffectId>(std::ranges::find(effects, kind, &Effect::kind) - effects.begin());
  result.verdict = judge(policy, {call, result.analysis, host, History(), std::string(MemoryHost::kProject)},
                         &result.meetings);
  return result;
}

}  // namespace seatbelt::lint
