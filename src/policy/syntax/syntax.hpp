// The syntax tree of a policy file. Strings have their escapes decoded; spans cover the text as typed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.hpp"
#include "base/strings.hpp"
#include "effect/effect.hpp"
#include "policy/syntax/diagnostic.hpp"

namespace seatbelt::syntax {

struct Token {
  /// A pattern's text is what stands between its backticks.
  enum class Kind : std::uint8_t { word, string, pattern };
  Kind kind = Kind::word;
  std::string text;
  Span span;
};

enum class Type : std::uint8_t { paths, domains, commands, names };

inline constexpr auto kTypes = vocabulary<Type>({{Type::paths, "paths"},
                                                 {Type::domains, "domains"},
                                                 {Type::commands, "commands"},
                                                 {Type::names, "names"}});

/// The sets of paths that the engine computes, and no file defines.
enum class ComputedSet : std::uint8_t {
  project,
  new_paths,
  unsaved,
  expendable_history,
  project_history,
  with_credential,
  with_new_credential,
  only_credential,
  without_values,
  without_secrets,
  untracked,
  uncommitted,
  backups,
  binary,
  config,
  state,
  undo,
  none
};

inline constexpr auto kComputedSets =
    vocabulary<ComputedSet>({{ComputedSet::project, "project"},
                             {ComputedSet::new_paths, "new"},
                             {ComputedSet::unsaved, "unsaved"},
                             {ComputedSet::expendable_history, "expendable-history"},
                             {ComputedSet::project_history, "project-history"},
                             {ComputedSet::with_credential, "with-credential"},
                             {ComputedSet::with_new_credential, "with-new-credential"},
                             {ComputedSet::only_credential, "only-credential"},
                             {ComputedSet::without_values, "without-values"},
                             {ComputedSet::without_secrets, "without-secrets"},
                             {ComputedSet::untracked, "untracked"},
                             {ComputedSet::uncommitted, "uncommitted"},
                             {ComputedSet::backups, "backups-of-secrets"},
                             {ComputedSet::binary, "seatbelt-binary"},
                             {ComputedSet::config, "seatbelt-config"},
                             {ComputedSet::state, "seatbelt-state"},
                             {ComputedSet::undo, "seatbelt-undo"}});

/// The type of an effect's targets.
constexpr Type type_of(EffectKind kind) {
  if (kind == EffectKind::run) return Type::commands;
  if (kind == EffectKind::read || kind == EffectKind::write || kind == EffectKind::remove) return Type::paths;
  return kind == EffectKind::connect || kind == EffectKind::send ? Type::domains : Type::names;
}

struct Target {
  /// A word is `any`, `unknown` or the name of a set.
  Token token;
  /// `itself home`: the path, but not what lies below it.
  bool itself = false;
};

struct Targets {
  std::vector<Target> included, excepted;
};

struct Condition {
  // clang-format off
  enum class Kind : std::uint8_t {
    all, any, negation,                     // of `operands`
    by, under, cwd, branch, exists, agent,  // with `targets`
    carries, on, started_in,
    from, into, after,                      // with `effects` and `targets`
    env, input,                             // with `key` and `targets`
    recursive, subagent, remote, appends, moves, swept, lossless, to_worktree, dry_run, filtered, redacted,
    changes,
  };
  // clang-format on
  Kind kind = Kind::all;
  std::vector<Condition> operands;
  std::vector<EffectKind> effects;
  Token key;
  Targets targets;
  Span span;
};

using Fact = Condition::Kind;
inline constexpr auto kConditions = vocabulary<Fact>({{Fact::all, "and"},
                                                      {Fact::any, "or"},
                                                      {Fact::negation, "not"},
                                                      {Fact::by, "by"},
                                                      {Fact::under, "under"},
                                                      {Fact::cwd, "cwd"},
                                                      {Fact::branch, "branch"},
                                                      {Fact::exists, "exists"},
                                                      {Fact::agent, "agent"},
                                                      {Fact::carries, "carries"},
                                                      {Fact::on, "on"},
                                                      {Fact::started_in, "started-in"},
                                                      {Fact::from, "from"},
                                                      {Fact::into, "into"},
                                                      {Fact::after, "after"},
                                                      {Fact::env, "env"},
                                                      {Fact::input, "input"},
                                                      {Fact::recursive, "recursive"},
                                                      {Fact::subagent, "subagent"},
                                                      {Fact::remote, "remote"},
                                                      {Fact::appends, "appends"},
                                                      {Fact::moves, "moves"},
                                                      {Fact::swept, "swept"},
                                                      {Fact::lossless, "lossless"},
                                                      {Fact::to_worktree, "to-worktree"},
                                                      {Fact::dry_run, "dry-run"},
                                                      {Fact::filtered, "filtered"},
                                                      {Fact::redacted, "redacted"},
                                                      {Fact::changes, "changes"}});

/// `with file "a" "text"`: one fact about the machine or the caller of an example.
struct Context {
  Token keyword;
  std::vector<Token> values;
};

/// A shell command, or with `tool` a call such as `read "a"` or `tool "mcp__x__y"`.
struct Example {
  std::optional<Token> tool;
  Token text;
  std::vector<Context> context;
  Span span;
};

struct Rule {
  bool is_default = false;
  /// No `overrides` drops it, and only built-in and administrator sets count for it.
  bool is_protected = false;
  Decision decision = Decision::deny;
  std::optional<Token> name;
  std::vector<EffectKind> effects;
  Targets targets;
  /// All must hold. An `unless` clause is a negation.
  std::vector<Condition> conditions;
  std::optional<Token> reason;
  std::vector<Token> overrides;
  std::vector<Example> matches, ignores;
  Span span;
};

/// `let name = type targets`, or without a type `name += targets`.
struct Set {
  Token name;
  std::optional<Type> type;
  Targets targets;
  Span span;
};

/// `secret name: shapes for hosts`: a kind of token.
struct Secret {
  Token name;
  std::vector<Token> shapes, hosts;
  Span span;
};

struct Use {
  /// A word names a pack, a string a file or a shared policy.
  Token what;
  /// The string after `sha256`.
  std::optional<Token> digest;

  bool is_url() const { return contains(what.text, "://"); }
};

struct Setting {
  Token name, value;
};

/// `test deny "git push"`: the verdict of the whole policy.
struct Test {
  std::optional<Token> name;
  Decision decision = Decision::pass;
  std::vector<Example> examples;
  Span span;
};

/// Tokens between commas. `...` is a word of its own.
using Group = std::vector<Token>;

/// `keyword head [":" tail] ["{" body "}"]`: a `command`, `form`, `library` or `place`, or one of their
/// members.
struct Member {
  Token keyword;
  std::vector<Group> head, tail;
  std::vector<Member> body;
  Span span;
};

struct File {
  std::shared_ptr<const Source> source;
  std::vector<Rule> rules;
  std::vector<Set> sets;
  std::vector<Secret> secrets;
  std::vector<Use> uses;
  std::vector<Setting> settings;
  std::vector<Test> tests;
  std::vector<Member> declarations;
  /// The text that was skipped after syntax errors.
  std::vector<Span> broken;
};

template <class Visit>
void for_each_target(const Targets& targets, const Visit& visit) {
  for (const Target& target : targets.included) visit(target);
  for (const Target& target : targets.excepted) visit(target);
}

/// Calls `visit` with each condition that is not `and`, `or` or `not`.
template <class Visit>
void for_each_fact(const std::vector<Condition>& conditions, const Visit& visit) {
  for (const Condition& condition : conditions) {
    if (condition.operands.empty()) visit(condition);
    for_each_fact(condition.operands, visit);
  }
}

/// The type of a condition's targets.
inline Type type_of(const Condition& fact) {
  using enum Condition::Kind;
  if (!fact.effects.empty()) return type_of(fact.effects.front());
  if (fact.kind == by || fact.kind == under) return Type::commands;
  return fact.kind == cwd || fact.kind == exists || fact.kind == started_in ? Type::paths : Type::names;
}

inline bool is_any(const Target& target) {
  return target.token.kind == Token::Kind::word && target.token.text == "any";
}

inline bool names_set(const Target& target) {
  return target.token.kind == Token::Kind::word && target.token.text != "any" &&
         target.token.text != "unknown";
}

}  // namespace seatbelt::syntax
