#include "authoring/narrow_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/redact.hpp"
#include "authoring/spelling.hpp"
#include "guard/reason.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using syntax::Type;

bool looks_back(const flat::List<Condition>& conditions) {
  return std::any_of(conditions.begin(), conditions.end(), [](const Condition& condition) {
    return !condition.effects.empty() || looks_back(condition.operands);
  });
}

/// Whether a policy can hold the text as it is.
bool can_be_written(const std::string& text) {
  constexpr std::size_t kLongest = 200;
  return !text.empty() && text.size() <= kLongest && text != "..." && printable(text) == text &&
         text.find_first_of("`{") == text.npos && !contains(text, kRedacted) && redact(text) == text;
}

std::vector<std::string> words_of(const Command& command) {
  const auto first_name = [](const std::string& names) { return names.substr(0, names.find(' ')); };
  std::vector<std::string> words{command.foreign_path.value_or(first_name(command.names))};
  for (const std::string& names : command.subcommands) words.push_back(first_name(names));
  // An undeclared option keeps its place, since the operand after it may be its value.
  const auto add_options = [&](std::optional<std::uint32_t> before) {
    for (const Option& option : command.options) {
      const bool keeps_place = !option.declared && option.next_operand;
      if ((keeps_place ? option.next_operand : std::nullopt) != before) continue;
      words.push_back(option.names.substr(option.names.rfind(' ') + 1));
      if (option.value && words.back().starts_with("--")) {
        words.back() += '=' + option.value->pattern;
      } else if (option.value) {
        words.push_back(option.value->pattern);
      }
    }
  };
  add_options(std::nullopt);
  for (std::uint32_t at = 0; at < command.operands.size(); ++at) {
    add_options(at);
    words.push_back(command.operands[at].pattern);
  }
  return words;
}

/// What a rule would have to spell, in parts; none if the effect has no target that can be named.
std::vector<std::string> parts_of(const Effect& effect, const Analysis& analysis) {
  const std::string& target = effect.target.pattern;
  if (effect.kind == EffectKind::run) return words_of(analysis.commands[effect.command]);
  if (effect.kind == EffectKind::eval || target == "*") return {};
  if (syntax::type_of(effect.kind) == Type::paths) {
    if (effect.remote) return {};
    return {std::string(parent_path(target)), std::string(base_name(target))};
  }
  if (effect.port == 0) return {target};
  return {fmt::format(fmt::runtime(contains(target, ':') ? "[{}]:{}" : "{}:{}"), target, effect.port)};
}

bool add_askers(const std::vector<Meeting>& meetings, const Ruling& ruling, RuleStem& stem) {
  if (ruling.layer == Layer::administrator) return false;
  for (const Meeting& meeting : meetings) {
    const Rule& rule = *meeting.rule;
    if (meeting.overridden_by != nullptr || rule.decision < Decision::review) continue;
    if (rule.decision == Decision::deny || rule.is_protected || looks_back(rule.conditions)) return false;
    // The user's policy cannot override a nearer rule, or one that has no name.
    if (!rule.is_default && (rule.name.empty() || ruling.layer == Layer::project)) return false;
    stem.askers.insert(label_of(rule));
    if (!rule.is_default) stem.overrides.emplace(rule.name);
  }
  return true;
}

bool add_scope(const Effect& effect, const Analysis& analysis, std::string_view project, RuleStem& stem) {
  if (effect.command == kNoCommand) return !effect.recursive;
  const Command& command = analysis.commands[effect.command];
  const bool depends_on_place =
      effect.kind == EffectKind::run || effect.kind == EffectKind::push || effect.kind == EffectKind::sql;
  if (depends_on_place && !command.remote && is_within(command.folder.pattern, project))
    stem.project = project;
  if (!effect.recursive) return true;
  stem.cause = words_of(command);
  stem.folder = command.folder.pattern;
  return can_be_written(stem.folder) && std::ranges::all_of(stem.cause, can_be_written);
}

/// The word must be one that `can_be_written`.
std::string literal_word(std::string_view word) { return pattern_word(glob_escape(word)).value(); }

template <class Spell>
std::vector<std::string> each(const std::vector<std::string>& texts, Spell spell) {
  std::vector<std::string> spelled(texts.size());
  std::ranges::transform(texts, spelled.begin(), spell);
  return spelled;
}

std::string targets_of(const RuleStem& stem, const std::vector<std::string>& ends, std::string_view home) {
  if (stem.kind == EffectKind::run) {
    std::vector<std::string> words = each(stem.start, literal_word);
    const std::string choices = join(each(ends, literal_word), "|");
    words.push_back(ends.size() == 1 ? choices : '(' + choices + ')');
    return '`' + join(words, " ") + '`';
  }
  const auto target_of = [&](const std::string& end) {
    if (syntax::type_of(stem.kind) == Type::domains) return policy_string(end);
    if (stem.start.empty()) return policy_string(glob_escape(end));
    // A path that was not approved as a tree may still be a folder.
    const std::string path = under_home(join_path(stem.start.front(), end), home);
    return (stem.cause.empty() ? "itself " : "") + policy_string(glob_escape(path));
  };
  return join(each(ends, target_of), ", ");
}

/// A call that has the effect, as the policy language spells an example.
std::string example_of(const RuleStem& stem, const std::string& end, std::string_view home) {
  const std::string path = stem.start.empty() ? end : under_home(join_path(stem.start.front(), end), home);
  switch (stem.kind) {
    case EffectKind::run: {
      std::vector<std::string> words = stem.start;
      words.push_back(end);
      return policy_string(join(each(words, shell_quote), " "));
    }
    case EffectKind::remove:
      return policy_string(path.starts_with("~/") ? "rm ~/" + shell_quote(path.substr(2))
                                                  : "rm " + shell_quote(path));
    case EffectKind::connect:
    case EffectKind::send:
      return policy_string("curl -d x " + shell_quote(end));
    case EffectKind::push:
      return policy_string("git push origin " + shell_quote(end));
    case EffectKind::sql:
      return policy_string("psql -c " + shell_quote(end));
    case EffectKind::getenv:
      return policy_string("echo $" + end);
    default:
      return fmt::format("{} {}", name_of(stem.kind), policy_string(path));
  }
}

}  // namespace

std::optional<std::vector<ApprovedEffect>> approved_effects(const Assessment& assessment,
                                                            std::string_view project) {
  if (assessment.cause != Assessment::Cause::rule) return std::nullopt;
  const auto meetings = meetings_by_effect(assessment);
  std::vector<ApprovedEffect> approved;
  for (EffectId id = 0; id < meetings.size(); ++id) {
    if (assessment.verdict.rulings[id].decision < Decision::review) continue;
    const Effect& effect = assessment.analysis.effects[id];
    RuleStem stem{.kind = effect.kind, .start = parts_of(effect, assessment.analysis)};
    const bool can_be_named = id < assessment.first_hidden && !stem.start.empty() &&
                              std::ranges::all_of(stem.start, can_be_written);
    if (!can_be_named || !add_askers(meetings[id], assessment.verdict.rulings[id], stem)) return std::nullopt;
    if (!add_scope(effect, assessment.analysis, project, stem)) return std::nullopt;
    std::string end = std::move(stem.start.back());
    stem.start.pop_back();
    approved.push_back({std::move(stem), std::move(end)});
  }
  return approved;
}

std::string narrow_rule(std::string_view name, const RuleStem& stem, const std::vector<std::string>& ends,
                        std::string_view home) {
  // A cause spells its paths as this machine does, and examples are judged on one with another home.
  if (!stem.cause.empty()) home = {};
  std::string text = fmt::format("allow {}: {} {}\n", name, name_of(stem.kind), targets_of(stem, ends, home));
  std::string context;
  if (!stem.project.empty()) {
    text += fmt::format("  when cwd {}\n", policy_string(glob_escape(under_home(stem.project, home))));
    context = " with cwd " + policy_string(under_home(stem.project, home));
  }
  if (!stem.cause.empty()) text += fmt::format("  when by `{}`\n", join(each(stem.cause, literal_word), " "));
  if (!stem.overrides.empty()) text += fmt::format("  overrides {}\n", join(stem.overrides, ", "));
  if (!stem.cause.empty()) {
    const std::string path = join_path(stem.start.front(), ends.front());
    return text + fmt::format("  matches {} with cwd {} with folder {}\n  ignores {}\n",
                              policy_string(join(each(stem.cause, shell_quote), " ")),
                              policy_string(stem.folder), policy_string(path),
                              example_of(stem, ends.front(), home));
  }
  text += fmt::format("  matches {}{}\n", example_of(stem, ends.front(), home), context);
  const std::string other = syntax::type_of(stem.kind) == Type::domains ? "other.example" : "other";
  if (std::ranges::count(ends, other) == 0)
    text += fmt::format("  ignores {}{}\n", example_of(stem, other, home), context);
  return text;
}

}  // namespace seatbelt
