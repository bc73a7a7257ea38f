#include "policy/judge/judge.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/override.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/git.hpp"
#include "policy/catalog/vocabulary.hpp"
#include "policy/judge/coverages.hpp"
#include "policy/judge/footprint.hpp"
#include "policy/judge/membership.hpp"
#include "policy/judge/place_conditions.hpp"
#include "policy/judge/unsaved_work.hpp"
#include "policy/rules/index.hpp"
#include "policy/rules/unit.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

/// Answers the conditions of rules about the effects of one call, and says what later calls must know.
class ConditionEvaluator {
 public:
  ConditionEvaluator(const Policy& policy, const Query& query);

  Coverages& coverages() { return coverages_; }
  Footprint& footprint(EffectId effect) { return coverages_.footprint(effect); }
  UnsavedWork& unsaved_work() { return membership_.unsaved_work(); }
  Truth all_hold(const flat::List<Condition>& conditions, EffectId effect, const Policy::Part& part);
  /// Fills in where the data of a stopped effect came from.
  void find_origin(const flat::List<Condition>& conditions, EffectId id, const Policy::Part& part,
                   EffectVerdict& verdict);
  Traces traces();

 private:
  Truth holds(const Condition& condition, EffectId id, const Policy::Part& part);
  Truth of_command(const Condition& condition, CommandId command, const Policy::Part& part);
  Truth of_folder(const Condition& condition, const Command* command, const Policy::Part& part);
  Truth of_variable(const Condition& condition, const Command* command, const Policy::Part& part);
  Truth of_input(const Condition& condition, const Policy::Part& part);
  Truth among(const Condition& condition, const Subject& subject, const Policy::Part& part);
  const std::vector<Credential>& tokens_given(CommandId command);
  Truth carries(const Condition& condition, const Effect& effect, const Policy::Part& part);
  bool flows_into(const Condition& into, EffectId id, const Policy::Part& part);

  bool answers(const Condition& question, EffectId effect, const Policy::Part& part);
  bool is_origin(const Condition& from, EffectId id, const Policy::Part& part);
  bool reaches(const Condition& from, Flow flow, const Policy::Part& part);
  std::optional<EffectId> first_answer(const Condition& after, const Policy::Part& part);
  bool came_before(const Condition& after, EffectId effect, const Policy::Part& part);
  Footprint::Parts parts_reached(const Condition& from, const Effect& write, const Policy::Part& part);
  bool is_lossless(const Stakes& stakes);
  bool moves_work(const std::string& from, const std::string& to);
  void trace_write(const Effect& write, const Names& moved_work, Traces& traces);

  const Query& query_;
  const Analysis& analysis_;
  Facts facts_;
  Membership membership_;
  Coverages coverages_{membership_};
  PlaceConditions places_{membership_};
  /// An odd number of `not` and `unless` stand around the condition at hand.
  bool is_negated_ = false;
  std::map<std::pair<const Condition*, std::string>, Truth> of_folders_;
  std::map<const Condition*, Truth> of_inputs_;
  /// What is known of a `from`: for each node of the graph, and for each effect.
  struct Reached {
    std::vector<Truth> nodes, origins;
  };
  std::map<Label, Reached> reached_;
  std::map<Label, std::vector<EffectId>> feeders_;
  Detector detector_{facts_.policy()};
  std::map<CommandId, std::vector<Credential>> tokens_;
  std::map<Label, std::optional<EffectId>> first_answers_;
};

using Kind = Condition::Kind;

ConditionEvaluator::ConditionEvaluator(const Policy& policy, const Query& query)
    : query_(query), analysis_(query.analysis), facts_(policy, query), membership_(facts_) {}

Truth ConditionEvaluator::all_hold(const flat::List<Condition>& conditions, EffectId effect,
                                   const Policy::Part& part) {
  Truth all = Truth::yes;
  for (const Condition& condition : conditions) {
    if (all != Truth::no) all = both(all, holds(condition, effect, part));
  }
  return all;
}

Truth ConditionEvaluator::holds(const Condition& condition, EffectId id, const Policy::Part& part) {
  const Effect& effect = analysis_.effects[id];
  const Command* command = effect.command == kNoCommand ? nullptr : &analysis_.commands[effect.command];
  const CommandId parent = command == nullptr ? kNoCommand : command->parent;
  Truth found = Truth::no;
  switch (condition.kind) {
    case Kind::all:
      return all_hold(condition.operands, id, part);
    case Kind::negation: {
      const Override negated(is_negated_, !is_negated_);
      return negate(all_hold(condition.operands, id, part));
    }
    case Kind::any:
      for (const Condition& operand : condition.operands) {
        if (found != Truth::yes) found = either(found, holds(operand, id, part));
      }
      return found;
    case Kind::by:
      found = of_command(condition, effect.command, part);
      return effect.kind == EffectKind::run ? either(found, of_command(condition, parent, part)) : found;
    case Kind::under:
      for (CommandId outer = parent; outer != kNoCommand; outer = analysis_.commands[outer].parent) {
        found = either(found, of_command(condition, outer, part));
      }
      return found;
    case Kind::cwd:
    case Kind::branch:
    case Kind::exists:
      return of_folder(condition, command, part);
    case Kind::started_in:
      return of_folder(condition, nullptr, part);
    case Kind::on: {
      // As a rule's own targets do, it needs evidence, unless a miss would loosen.
      const bool needs_evidence = !is_negated_ || condition.mode.strictness == Strictness::exact;
      return places_.is_on(effect, condition.targets, MatchContext::in(part, condition.mode, needs_evidence));
    }
    case Kind::changes:
      return truth(places_.changes(effect, MatchContext::in(part, condition.mode).mode.is_protected));
    case Kind::env:
      return of_variable(condition, command, part);
    case Kind::input:
      return of_input(condition, part);
    case Kind::agent:
      return among(condition, name_subject({std::string(name_of(query_.call.agent))}), part);
    case Kind::from:
      return truth(reaches(condition, effect.from, part));
    case Kind::into:
      return truth(flows_into(condition, id, part));
    case Kind::carries:
      return carries(condition, effect, part);
    case Kind::filtered:
      return truth(effect.is_filtered || effect.filters);
    case Kind::redacted:
      return truth(query_.call.output_can_change() && facts_.policy().setting("redact") != "off");
    case Kind::after:
      return truth(came_before(condition, id, part));
    case Kind::recursive:
      return truth(effect.recursive || effect.selection);
    case Kind::subagent:
      return truth(!query_.call.subagent.empty());
    case Kind::remote:
      return truth(effect.remote ||
                   (effect.kind == EffectKind::run && command != nullptr && command->remote));
    case Kind::moves:
      return truth(effect.moves);
    case Kind::swept:
      return truth(effect.sweeps);
    case Kind::to_worktree:
      return truth(effect.to_worktree);
    case Kind::lossless:
      return truth(command != nullptr && is_lossless(command->stakes));
    case Kind::appends:
      return truth(effect.appends);
    case Kind::dry_run:
      return truth(command != nullptr && command->dry_run);
  }
  return found;
}

bool ConditionEvaluator::is_lossless(const Stakes& stakes) {
  return stakes.extent == Stakes::Extent::known &&
         std::ranges::none_of(stakes.files,
                              [&](const std::string& file) { return unsaved_work().is_unsaved(file); });
}

Truth ConditionEvaluator::among(const Condition& condition, const Subject& subject,
                                const Policy::Part& part) {
  return membership_.contains(condition.targets, subject, MatchContext::in(part, condition.mode));
}

Truth ConditionEvaluator::of_command(const Condition& condition, CommandId command,
                                     const Policy::Part& part) {
  return coverages_.of_command(command, condition.targets, MatchContext::in(part, condition.mode));
}

Truth ConditionEvaluator::of_folder(const Condition& condition, const Command* command,
                                    const Policy::Part& part) {
  if (condition.kind == Kind::branch && command != nullptr && command->branch) {
    return among(condition, name_subject({command->branch->text}), part);
  }
  const Value folder = command != nullptr ? *command->folder : Value{query_.call.folder};
  const bool remote = command != nullptr && command->remote;
  if (remote || !folder.is_known()) {
    if (condition.kind != Kind::cwd) return Truth::maybe;
    const Subject subject{.shape = Subject::Shape::path,
                          .spellings = {folder.text},
                          .remote = remote,
                          .may_be_folder = true,
                          .matches_unknown = !folder.is_known()};
    return among(condition, prepared(subject), part);
  }

  const auto [known, is_new] = of_folders_.try_emplace({&condition, folder.text});
  if (!is_new) return known->second;
  if (condition.kind == Kind::branch) {
    const auto branch = current_branch(folder.text, query_.host);
    known->second = branch ? among(condition, name_subject({*branch}), part) : Truth::no;
  } else if (condition.kind == Kind::exists) {
    known->second = among(condition, {.shape = Subject::Shape::files_around, .on_disk = folder.text}, part);
  } else {
    Effect presence{.kind = EffectKind::read, .target = folder};
    presence.resolved = resolve_links(folder.text, query_.host);
    known->second = Footprint(presence, membership_)
                        .coverage_by(condition.targets, MatchContext::in(part, condition.mode))
                        .truth;
  }
  return known->second;
}

Truth ConditionEvaluator::of_variable(const Condition& condition, const Command* command,
                                      const Policy::Part& part) {
  const Environment environment = command != nullptr ? command->environment : Environment::inherited;
  if (const std::optional<Value>* changed = analysis_.variable(environment, condition.key)) {
    return *changed ? among(condition, name_subject({(*changed)->text}), part) : Truth::no;
  }
  const auto inherited = query_.host.variable(condition.key);
  return inherited ? among(condition, name_subject({*inherited}), part) : Truth::no;
}

Truth ConditionEvaluator::of_input(const Condition& condition, const Policy::Part& part) {
  const auto [known, is_new] = of_inputs_.try_emplace(&condition);
  if (!is_new) return known->second;
  // One element of an array is enough to restrict, but all are needed to loosen.
  std::vector<std::string> elements = query_.call.input_field(condition.key);
  const bool needs_all = condition.mode.strictness == Strictness::exact;
  Truth found = truth(needs_all && !elements.empty());
  for (std::string& element : elements) {
    const Truth one = among(condition, name_subject({std::move(element)}), part);
    found = needs_all ? both(found, one) : either(found, one);
  }
  return known->second = found;
}

/// What a tool for files or code is given stays on the machine, or is judged by its other effects.
bool keeps_input_local(const Query& query) {
  using enum EffectKind;
  const std::vector<Effect>& effects = query.analysis.effects;
  if (effects.size() < 2) return !query.call.actions.empty();
  return !Flags<EffectKind>{connect, run, push}.has(effects[1].kind) || query.call.command() != nullptr;
}

/// Without a command, those in the tool's input. Their spans mean nothing.
const std::vector<Credential>& ConditionEvaluator::tokens_given(CommandId command) {
  const auto [known, is_new] = tokens_.try_emplace(command);
  if (!is_new) return known->second;
  const auto search = [&, &found = known->second](std::string_view text) {
    if (has_placeholder(text)) found.push_back({.kind = kPlaceholderKind});
    if (command != kNoCommand || !keeps_input_local(query_))
      std::ranges::copy(detector_.tokens(text), std::back_inserter(found));
  };
  if (command == kNoCommand) {
    query_.call.input.for_each_text(search);
    return known->second;
  }
  const Command& started = analysis_.commands[command];
  search(started.input);
  for (const Value& word : started.words) search(word.text);
  return known->second;
}

Truth ConditionEvaluator::carries(const Condition& condition, const Effect& effect,
                                  const Policy::Part& part) {
  const bool has_host = syntax::type_of(effect.kind) == syntax::Type::domains;
  std::vector<Credential> tokens = tokens_given(effect.command);
  for (const EffectId id : has_host ? analysis_.flows.origins(effect.from) : std::vector<EffectId>()) {
    const Effect& origin = analysis_.effects[id];
    if (origin.kind == EffectKind::getenv && !origin.remote && !origin.in_disk_script)
      std::ranges::copy(detector_.tokens(query_.host.variable(origin.target.text).value_or("")),
                        std::back_inserter(tokens));
  }
  std::set<std::string> own, foreign;
  for (const Credential& token : tokens) {
    const auto is_host = [&](std::string_view glob) { return glob_match(glob, effect.target.text); };
    (has_host && token.shape != nullptr && std::ranges::any_of(token.shape->hosts, is_host) ? own : foreign)
        .emplace(token.kind);
  }
  std::erase_if(foreign, [&](const std::string& kind) { return own.contains(kind); });
  return foreign.empty() ? Truth::no : among(condition, name_subject({foreign.begin(), foreign.end()}), part);
}

// The conditions `from`, `into` and `after`, which look at other effects and at earlier calls.

/// The same words mean other paths in another folder, and layers differ in their sets and their doubt.
Label label_in(const Condition& question, const Policy::Part& part) {
  const Label placed = extend_label(question.label, part.folder);
  if (part.layer == Layer::administrator) return extend_label(placed, "administrator");
  return extend_label(placed, part.is_shipped() ? "shipped" : "");
}

auto marked_with(Label label, const History& history) {
  return [label, &history](const std::string& path) { return history.holds(path, label); };
}

/// Such code may write files that no effect names.
bool runs_opaque_code(const Effect& effect) {
  if (effect.kind != EffectKind::eval) return false;
  const auto language = kLanguages.find(effect.target.text);
  return !language || kLibraryLanguages.has(*language);
}

bool is_read_of_tree(const Effect& effect, std::string_view root) {
  if (effect.kind != EffectKind::read) return false;
  if (effect.selection) return effect.selection->root == root;
  return effect.recursive && (effect.target.text == root || effect.resolved == root);
}

bool ConditionEvaluator::answers(const Condition& question, EffectId effect, const Policy::Part& part) {
  const Effect& asked = analysis_.effects[effect];
  if (!question.effects.has(asked.kind)) return false;
  const MatchContext context = MatchContext::in(part, question.mode, part.is_shipped());
  const Coverage coverage = coverages_.of_effect(effect, question.targets, context);
  const bool doubt_counts =
      !context.is_exact() && !asked.in_disk_script && !(coverage.cut_short && part.is_shipped());
  return coverage.truth >= (doubt_counts ? Truth::maybe : Truth::yes);
}

bool ConditionEvaluator::is_origin(const Condition& from, EffectId id, const Policy::Part& part) {
  const Effect& effect = analysis_.effects[id];
  if (answers(from, id, part)) return true;
  if (effect.kind != EffectKind::read || effect.remote) return false;
  const auto is_marked = marked_with(label_in(from, part), query_.history);
  if (effect.selection) return !footprint(id).files_where(is_marked, 0).has_value();
  return effect.target.is_known() &&
         is_marked(effect.resolved.empty() ? effect.target.text : effect.resolved);
}

bool ConditionEvaluator::reaches(const Condition& from, Flow flow, const Policy::Part& part) {
  if (flow == Flow::none) return false;
  Reached& known = reached_[label_in(from, part)];
  known.origins.resize(analysis_.effects.size(), Truth::maybe);
  const auto test = [&](EffectId id) {
    Truth& answer = known.origins[coverages_.twin(id)];
    if (answer == Truth::maybe) answer = truth(is_origin(from, id, part));
    return answer == Truth::yes;
  };
  return analysis_.flows.reaches(std::ref(test), flow, known.nodes);
}

bool ConditionEvaluator::flows_into(const Condition& into, EffectId id, const Policy::Part& part) {
  const auto [known, is_new] = feeders_.try_emplace(label_in(into, part));
  if (is_new) {
    std::vector<Flow> inputs;
    for (EffectId taker = 0; taker < analysis_.effects.size(); ++taker) {
      if (analysis_.effects[taker].from != Flow::none && answers(into, taker, part))
        inputs.push_back(analysis_.effects[taker].from);
    }
    known->second = analysis_.flows.origins(std::move(inputs));
    std::ranges::sort(known->second);
  }
  return std::ranges::binary_search(known->second, id);
}

void ConditionEvaluator::find_origin(const flat::List<Condition>& conditions, EffectId id,
                                     const Policy::Part& part, EffectVerdict& verdict) {
  constexpr std::size_t kMostFiles = 16;
  for (const Condition& from : conditions) {
    if (from.kind != Kind::negation) find_origin(from.operands, id, part, verdict);
    if (from.kind != Kind::from || verdict.origin) continue;
    std::vector<EffectId> origins = analysis_.flows.origins(analysis_.effects[id].from);
    std::ranges::sort(origins);
    const auto origin =
        std::ranges::find_if(origins, [&](EffectId one) { return is_origin(from, one, part); });
    if (origin == origins.end()) continue;
    verdict.origin = *origin;
    if (analysis_.effects[*origin].kind != EffectKind::read) continue;
    Footprint& tree = footprint(*origin);
    const auto parts =
        tree.parts_among(from.targets, MatchContext::in(part, from.mode, part.is_shipped()), kMostFiles);
    for (const std::string& below : parts.value_or(std::set<std::string>()))
      verdict.origin_files.push_back(tree.on_disk() + below);
  }
}

std::optional<EffectId> ConditionEvaluator::first_answer(const Condition& after, const Policy::Part& part) {
  const auto [known, is_new] = first_answers_.try_emplace(label_in(after, part));
  for (EffectId id = 0; is_new && !known->second && id < analysis_.effects.size(); ++id) {
    if (answers(after, id, part)) known->second = id;
  }
  return known->second;
}

bool ConditionEvaluator::came_before(const Condition& after, EffectId effect, const Policy::Part& part) {
  // The connect just before a send is the same request, not an earlier one.
  const EffectId start =
      analysis_.effects[effect].kind == EffectKind::send && effect > 0 ? effect - 1 : effect;
  return first_answer(after, part).value_or(start) < start || query_.history.happened(label_in(after, part));
}

/// A copy of a folder holds the data only where the folder did.
Footprint::Parts ConditionEvaluator::parts_reached(const Condition& from, const Effect& write,
                                                   const Policy::Part& part) {
  constexpr std::size_t kMostParts = 64;
  if (!write.recursive || write.copy_of.empty() || from.mode.strictness == Strictness::exact)
    return std::nullopt;
  std::set<std::string> parts;
  const auto add = [&](Footprint::Parts more) {
    if (more) parts.merge(*more);
    return more.has_value();
  };
  for (const EffectId id : analysis_.flows.origins(write.from)) {
    if (!is_origin(from, id, part)) continue;
    if (!is_read_of_tree(analysis_.effects[id], write.copy_of)) return std::nullopt;
    const MatchContext context = MatchContext::in(part, from.mode, part.is_shipped());
    if (from.effects.has(EffectKind::read) &&
        !add(footprint(id).parts_among(from.targets, context, kMostParts)))
      return std::nullopt;
    if (!add(footprint(id).files_where(marked_with(label_in(from, part), query_.history), kMostParts)))
      return std::nullopt;
  }
  return parts;
}

bool ConditionEvaluator::moves_work(const std::string& from, const std::string& to) {
  const FileKind kind = facts_.kind(from);
  if (contains(to, kHole)) return false;
  if (kind == FileKind::missing) return unsaved_work().is_unsaved(from);
  // Git can be asked later about a file that stays in the project.
  if (kind != FileKind::folder && !query_.project.empty() && is_within(from, query_.project) &&
      is_within(to, query_.project))
    return !query_.history.is_own(from, false) && !unsaved_work().is_surely_rebuildable(from, kind);
  const Effect move{.kind = EffectKind::remove, .target = {from}, .recursive = true};
  const MatchContext context = MatchContext::in(facts_.policy().parts.front(), {Strictness::generous}, true);
  return Footprint(move, membership_).coverage_by(BuiltinSet("unsaved").targets(), context).truth !=
         Truth::no;
}

void ConditionEvaluator::trace_write(const Effect& write, const Names& moved_work, Traces& traces) {
  std::string path = write.resolved.empty() ? write.target.text : write.resolved;
  if (write.selection) path = parent_path(path);
  if (write.remote || contains(path, kHole) || path.size() > PATH_MAX) return;
  for (const Policy::Part& part : facts_.policy().parts) {
    for (const Condition& question : part.unit->questions) {
      if (question.kind != Condition::Kind::from || !reaches(question, write.from, part)) continue;
      for (const std::string& below :
           parts_reached(question, write, part).value_or(std::set<std::string>{""})) {
        traces.marks.push_back({path + below, label_in(question, part)});
      }
    }
  }
  if (is_within_any(path, moved_work)) return;
  if (!write.selection) traces.writes.push_back({path, write.recursive});
  const auto is_missing = [&](std::string_view candidate) {
    return candidate.size() > 1 && facts_.kind(std::string(candidate)) == FileKind::missing;
  };
  if (!is_missing(path)) return;
  std::string_view outermost = path;
  while (is_missing(parent_path(outermost))) outermost = parent_path(outermost);
  traces.made.emplace_back(outermost);
}

Traces ConditionEvaluator::traces() {
  Traces traces;
  for (const Policy::Part& part : facts_.policy().parts) {
    for (const Condition& question : part.unit->questions) {
      if (question.kind == Condition::Kind::after && first_answer(question, part)) {
        traces.happened.push_back(label_in(question, part));
      }
    }
  }
  Names moved_work;
  for (const auto& [to, from] : analysis_.moves) {
    if (moves_work(from, to)) traces.marks.push_back({*moved_work.insert(to).first, kMovedWork});
  }
  traces.is_opaque = std::ranges::any_of(analysis_.effects, runs_opaque_code) ||
                     std::ranges::any_of(analysis_.commands, &Command::is_opaque);
  for (const Effect& effect : analysis_.effects) {
    if (effect.kind == EffectKind::write) trace_write(effect, moved_work, traces);
  }
  remove_repeats(traces.happened);
  remove_repeats(traces.made);
  remove_repeats(traces.marks, [](const Traces::Mark& mark) { return std::tie(mark.path, mark.from); });
  return traces;
}

/// A rule that applies to the effect at hand.
struct Match {
  const Rule* rule = nullptr;
  const Policy::Part* part = nullptr;
  Decision decision = Decision::pass;
  /// Only a match without doubt overrides other rules.
  bool certain = false;
  std::string detail;
  const Rule* overridden_by = nullptr;
};

/// The numbers of the rules that could match, in order.
std::vector<std::uint32_t> candidates(const Index& index, const Keys* keys) {
  constexpr std::size_t kUsualCount = 64;
  std::vector<std::uint32_t> numbers;
  numbers.reserve(kUsualCount);
  if (keys != nullptr) {
    index.for_each(*keys, [&](std::uint32_t number) { numbers.push_back(number); });
  } else {
    for (const Index::Entry& entry : index.entries) numbers.push_back(entry.item);
  }
  remove_repeats(numbers);
  return numbers;
}

std::optional<Match> try_rule(const Rule& rule, const Policy::Part& part, EffectId id,
                              const Analysis& analysis, ConditionEvaluator& evaluator) {
  const Effect& effect = analysis.effects[id];
  const bool is_dry_run = effect.kind == EffectKind::run && effect.command != kNoCommand &&
                          analysis.commands[effect.command].dry_run;
  if (is_dry_run && part.is_shipped() && rule.decision >= Decision::ask) return std::nullopt;
  const Truth needed = rule.decision == Decision::allow || effect.in_disk_script ? Truth::yes : Truth::maybe;

  // Paths can need a walk or git, so their conditions go first; other targets are the cheaper test.
  const bool is_path = syntax::type_of(effect.kind) == syntax::Type::paths;
  Truth conditions = is_path ? evaluator.all_hold(rule.conditions, id, part) : Truth::yes;
  if (conditions < needed) return std::nullopt;
  // Any branch may be the one that a restriction names.
  const bool needs_evidence = effect.kind != EffectKind::push || rule.mode().strictness == Strictness::exact;
  Coverage coverage =
      evaluator.coverages().of_effect(id, rule.targets, MatchContext::in(part, rule.mode(), needs_evidence));
  // Query::listings reports a walk that was cut short, so no shipped rule need guess.
  if (coverage.truth < needed || (coverage.cut_short && part.is_shipped())) return std::nullopt;
  if (!is_path) conditions = evaluator.all_hold(rule.conditions, id, part);
  if (conditions < needed) return std::nullopt;

  Match match{&rule, &part, rule.decision, both(coverage.truth, conditions) == Truth::yes,
              std::move(coverage.path)};
  if (coverage.cut_short) {
    match.decision = std::min(rule.decision, Decision::ask);
    match.detail = "it holds too much to check in time";
  } else if (rule.targets.asks_git &&
             evaluator.unsaved_work().git_gave_no_answer(evaluator.footprint(id).on_disk())) {
    match.detail = "git failed or ran out of time, so all of it counts as unsaved";
  } else if (effect.kind == EffectKind::run && part.is_shipped()) {
    if (coverage.truth == Truth::yes) return match;
    match.decision = std::min(rule.decision, Decision::ask);
    match.detail = "a value that is known only at run time may fit the rule";
  } else if (!match.certain && (effect.kind == EffectKind::push || effect.kind == EffectKind::run)) {
    match.detail = "what cannot be known before it runs may fit the rule";
  }
  return match;
}

void mark_overridden(std::vector<Match>& matches, const Policy& policy) {
  std::multimap<std::string_view, const Match*> overriders;
  for (const Match& strong : matches) {
    for (const std::string_view name : strong.rule->overrides) overriders.emplace(name, &strong);
  }
  if (overriders.empty()) return;
  for (Match& weak : matches) {
    for (auto [entry, end] = overriders.equal_range(weak.rule->name); entry != end; ++entry) {
      const Match& strong = *entry->second;
      if (strong.certain && overrides({strong.rule, strong.part}, {weak.rule, weak.part}, policy))
        weak.overridden_by = strong.rule;
    }
  }
}

/// Among equally strict rules, the one that is shown is the hardest to lift, and then the nearest.
auto precedence(const Match& match) {
  const Policy::Part& part = *match.part;
  return std::tuple(match.decision, match.rule->is_protected || part.layer == Layer::administrator,
                    match.certain, !part.is_shipped(), part.layer, part.nearness);
}

/// Whether a rule without `default` wins over one with it.
bool displaces(Decision ordinary, Decision fallback) {
  return ordinary != Decision::review || fallback <= Decision::review;
}

EffectVerdict verdict_of(std::vector<Match>& matches) {
  Match* ordinary = nullptr;
  Match* fallback = nullptr;
  for (Match& match : matches) {
    Match*& best = match.rule->is_default ? fallback : ordinary;
    if (match.overridden_by == nullptr && (best == nullptr || precedence(match) > precedence(*best)))
      best = &match;
  }
  const bool is_displaced =
      ordinary != nullptr && (fallback == nullptr || displaces(ordinary->decision, fallback->decision));
  Match* const winner = is_displaced ? ordinary : fallback;
  if (winner == nullptr) return {};
  return {winner->decision, winner->rule, winner->part->layer, std::move(winner->detail)};
}

/// Whether the effect's path lies in the folder, or its command runs there. `maybe` for a tree that holds it.
Truth happens_in(const std::string& folder, const Effect& effect, const Query& query) {
  Truth found = Truth::no;
  if (syntax::type_of(effect.kind) == syntax::Type::paths && !effect.remote) {
    for (const std::string_view path :
         {std::string_view(effect.target.text), std::string_view(effect.resolved)}) {
      const std::string_view root = effect.selection ? parent_path(path) : path;
      if (path.empty()) continue;
      if (is_within(root, folder)) return Truth::yes;
      if ((effect.recursive || effect.selection) && is_within(folder, root)) found = Truth::maybe;
    }
  }
  const std::vector<Command>& commands = query.analysis.commands;
  CommandId command = effect.command;
  while (command != kNoCommand && commands[command].remote) command = commands[command].parent;
  const bool runs_there = command != kNoCommand && commands[command].folder->text.starts_with('/') &&
                          is_within(resolve_links(commands[command].folder->text, query.host), folder);
  return either(found, truth(runs_there));
}

std::vector<Match> matches_of(EffectId id, const Policy& policy, const Query& query,
                              ConditionEvaluator& evaluator) {
  std::vector<Match> matches;
  const auto kind = static_cast<std::size_t>(query.analysis.effects[id].kind);
  for (const Policy::Part& part : policy.parts) {
    const Index& index = part.unit->rules_by_kind[kind];
    if (index.entries.empty()) continue;
    const Truth governs =
        part.governed.empty() ? Truth::yes : happens_in(part.governed, query.analysis.effects[id], query);
    if (governs == Truth::no) continue;
    for (const auto number :
         candidates(index, query.exhaustive ? nullptr : evaluator.footprint(id).keys(part))) {
      auto match = try_rule(part.unit->rules[number], part, id, query.analysis, evaluator);
      // A folder's policy loosens nothing for the rest of a tree.
      if (!match || (governs == Truth::maybe && match->decision == Decision::allow)) continue;
      match->certain = match->certain && governs == Truth::yes;
      matches.push_back(std::move(*match));
    }
  }
  mark_overridden(matches, policy);
  return matches;
}

}  // namespace

bool overrides(PlacedRule strong, PlacedRule weak, const Policy& policy) {
  const std::string_view name = weak.rule->name;
  if (strong.rule == weak.rule || std::ranges::count(strong.rule->overrides, name, &flat::Text::view) == 0)
    return false;
  if (weak.rule->is_protected || weak.part->layer == Layer::administrator) return false;
  // A shipped rule cannot know of a policy's own, and so never means one.
  if (weak.part->is_shipped() ? policy.hides_builtin_rule(name, *strong.part) : strong.part->is_shipped())
    return false;
  // The administrator may override built-in rules; otherwise a part reaches those no nearer than itself.
  const auto reach = [](const Policy::Part& part) {
    return std::pair(std::max(part.layer, Layer::builtin), part.nearness);
  };
  return reach(*strong.part) >= reach(*weak.part);
}

bool beats(PlacedRule strong, PlacedRule weak, const Policy& policy) {
  if (overrides(weak, strong, policy)) return false;
  if (overrides(strong, weak, policy)) return true;
  const Rule& first = *strong.rule;
  const Rule& second = *weak.rule;
  if (first.is_default == second.is_default) return first.decision > second.decision;
  return first.is_default ? !displaces(second.decision, first.decision)
                          : displaces(first.decision, second.decision);
}

Verdict judge(const Policy& policy, const Query& query, std::vector<RuleMatch>* all_matches) {
  constexpr std::size_t kMostExplained = 16;
  std::size_t stops = 0;
  ConditionEvaluator evaluator(policy, query);
  Verdict verdict;
  verdict.effect_verdicts.reserve(query.analysis.effects.size());
  for (EffectId id = 0; id < query.analysis.effects.size(); ++id) {
    std::vector<Match> matches = matches_of(id, policy, query, evaluator);
    for (const Match& match : matches) {
      if (all_matches != nullptr) all_matches->push_back({id, match.rule, match.part, match.overridden_by});
    }
    EffectVerdict& own = verdict.effect_verdicts.emplace_back(verdict_of(matches));
    const Label request = query.analysis.effects[id].request;
    if (request != 0 && own.decision == Decision::ask && own.rule->is_default &&
        query.history.happened(request))
      own = {};
    if (own.decision >= Decision::review && (++stops <= kMostExplained || own.decision > verdict.decision))
      evaluator.find_origin(own.rule->conditions, id,
                            *std::ranges::find(matches, own.rule, &Match::rule)->part, own);
    if (own.decision > verdict.decision) {
      verdict.decision = own.decision;
      verdict.effect = id;
    }
  }
  verdict.traces = evaluator.traces();
  return verdict;
}

std::optional<EffectId> first_secret_read(const Policy& policy, const Query& query) {
  Facts facts(policy, query);
  Membership membership(facts);
  const MatchContext context = MatchContext::in(policy.parts.front(), {}, true);
  for (EffectId id = 0; id < query.analysis.effects.size(); ++id) {
    const Effect& effect = query.analysis.effects[id];
    if (effect.kind == EffectKind::read && !effect.recursive && !effect.selection &&
        Footprint(effect, membership).coverage_by(BuiltinSet("secrets.files").targets(), context).truth ==
            Truth::yes)
      return id;
  }
  return std::nullopt;
}

std::vector<std::string> files_in_set(std::string_view set, const Policy& policy, const Query& query) {
  Facts facts(policy, query);
  Membership membership(facts);
  const Effect all{.kind = EffectKind::read, .target = {query.project}, .recursive = true};
  const auto parts = Footprint(all, membership)
                         .parts_among(BuiltinSet(set).targets(),
                                      MatchContext::in(policy.parts.front(), {}, true), kMaxTreeEntries);
  std::vector<std::string> files;
  for (const std::string& below : parts.value_or(std::set<std::string>()))
    files.push_back(query.project + below);
  return files;
}

}  // namespace seatbelt
