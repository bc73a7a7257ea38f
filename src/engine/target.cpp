#include "engine/target.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/domain.hpp"
#include "engine/key_picker.hpp"
#include "text/choices.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

static_assert(static_cast<std::size_t>(ComputedSet::none) == syntax::kPredefinedSets.size());

Target compile_word(std::string_view word, flat::Arena& arena) {
  if (word == "any") return {.kind = Target::Kind::any};
  if (word == "unknown") return {.kind = Target::Kind::unknown};
  const auto place = std::ranges::find(syntax::kPredefinedSets, word) - syntax::kPredefinedSets.begin();
  return {.kind = Target::Kind::set, .computed = static_cast<ComputedSet>(place), .text = arena.text(word)};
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
    out.push_back(compile_word(token.text, arena));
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

}  // namespace

Targets compile_targets(const syntax::Targets& targets, syntax::Type type, flat::Arena& arena) {
  Targets compiled{compile_list(targets.included, type, arena), compile_list(targets.excepted, type, arena)};
  compiled.asks_git =
      std::any_of(compiled.included.targets.begin(), compiled.included.targets.end(),
                  [](const Target& target) { return target.computed == ComputedSet::unsaved; });
  return compiled;
}

}  // namespace seatbelt
