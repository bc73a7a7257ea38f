#include "guard/assess.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/analyse.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/file_tree.hpp"
#include "policy/rules/policy.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

bool stops(Decision decision) { return decision >= Decision::review; }

/// Whether an `allow` decided each effect that could change something.
bool is_covered(const Call& call, const Analysis& analysis, const Verdict& verdict) {
  using enum EffectKind;
  if (stops(verdict.decision) || analysis.limit) return false;
  for (std::size_t at = 0; at < analysis.effects.size(); ++at) {
    const EffectKind kind = analysis.effects[at].kind;
    const bool needs_allow = kind == run || kind == write || kind == remove || kind == send ||
                             (kind == tool && !call.is_shell_tool());
    if (needs_allow && verdict.effect_verdicts[at].decision != Decision::allow) return false;
  }
  return true;
}

bool is_known(const Command& command) {
  const auto has_known_value = [](const Option& option) { return !option.value || option.value->is_known(); };
  return std::ranges::all_of(command.operands, &Value::is_known) &&
         std::ranges::all_of(command.options, has_known_value);
}

bool is_known(const Analysis& analysis) {
  return std::ranges::all_of(analysis.effects, &Value::is_known, &Effect::target) &&
         std::ranges::all_of(analysis.commands, [](const Command& command) { return is_known(command); });
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

void add_new(std::vector<RuleMatch>& matches, const std::vector<RuleMatch>& more) {
  const auto identity = [](const RuleMatch& match) {
    return std::tuple(match.effect, match.rule->file.view(), match.rule->line);
  };
  std::set<std::tuple<EffectId, std::string_view, std::uint32_t>> seen;
  for (const RuleMatch& match : matches) seen.insert(identity(match));
  for (const RuleMatch& match : more) {
    if (!seen.contains(identity(match))) matches.push_back(match);
  }
}

/// The verdict of the administrator's rules and the protected ones alone.
Verdict fixed_part_of(const Verdict& whole, const std::vector<RuleMatch>& matches) {
  Verdict verdict{.effect_verdicts = std::vector<EffectVerdict>(whole.effect_verdicts.size())};
  for (const auto& [id, rule, part, overridden_by] : matches) {
    const bool is_fixed = rule->is_protected || part->layer == Layer::administrator;
    const bool applies = !rule->is_default || rule == whole.effect_verdicts[id].rule;
    if (!is_fixed || !applies || rule->decision <= verdict.effect_verdicts[id].decision) continue;
    verdict.effect_verdicts[id] = {rule->decision, rule, part->layer};
    if (rule->decision > verdict.decision)
      std::tie(verdict.decision, verdict.effect) = std::pair(rule->decision, id);
  }
  return verdict;
}

/// Judges one call by each stage in turn, and keeps the strictest verdict.
class Assessor {
 public:
  Assessor(const Call& call, const Layers& layers, Listings& listings, const History& history, Detail detail)
      : call_(call), layers_(layers), listings_(listings), history_(history), detail_(detail) {}

  /// The analysis is by the trusted policy.
  Assessment run(Analysis analysis) {
    result_.policy = &layers_.trusted();
    result_.analysis = std::move(analysis);
    traces_.authored = result_.analysis.authored;
    result_.verdict = judge_by(layers_.trusted(), result_.analysis, result_.matches);
    const bool skips_prompt =
        result_.verdict.decision == Decision::allow && layers_.trusted().setting("approve") == "on" &&
        is_covered(call_, result_.analysis, result_.verdict) && is_known(result_.analysis);
    for (std::size_t at = 1; at < layers_.stages.size(); ++at) add_stage(layers_.stages[at]);
    apply_fixed_rules();
    result_.verdict.traces = std::move(traces_);
    conclude(skips_prompt);
    if (stops(result_.decision) || detail_ == Detail::matches) hide_after_secret_read();
    return std::move(result_);
  }

 private:
  Analysis analyse_by(const Policy& policy) const {
    return analyse(call_, policy, host_, [this]() -> const Names& { return history_.authored(); });
  }

  Query query_on(const Analysis& analysis) const {
    return {call_, analysis, host_, history_, layers_.project, false, &listings_};
  }

  Verdict judge_by(const Policy& policy, const Analysis& analysis, std::vector<RuleMatch>& matches) {
    Verdict verdict = judge(policy, query_on(analysis), detail_ == Detail::matches ? &matches : nullptr);
    append(traces_.happened, verdict.traces.happened);
    append(traces_.marks, verdict.traces.marks);
    append(traces_.made, verdict.traces.made);
    if (verdict.traces.writes.size() > traces_.writes.size()) traces_.writes = verdict.traces.writes;
    traces_.is_opaque = traces_.is_opaque || verdict.traces.is_opaque;
    if (!limit_) limit_ = analysis.limit;
    hide_after_stopped_read(analysis, verdict);
    return verdict;
  }

  void hide_after_stopped_read(const Analysis& analysis, const Verdict& verdict) {
    for (EffectId id = 0; id < analysis.effects.size() && id < result_.first_hidden; ++id) {
      const bool is_read = analysis.effects[id].kind == EffectKind::read;
      if (is_read && verdict.effect_verdicts[id].decision >= Decision::ask) result_.first_hidden = id + 1;
    }
  }

  /// Such a read may pass, as `source .env` does.
  void hide_after_secret_read() {
    if (const auto read = first_secret_read(layers_.all(), query_on(result_.analysis)))
      result_.first_hidden = std::min(result_.first_hidden, *read + 1);
  }

  /// A declaration by the user or a project changes how a command is read, and must not hide it from
  /// the rules that nothing may weaken. So those also see the call without such declarations.
  void apply_fixed_rules() {
    const auto redeclares = [](const PolicyFile& file) {
      return file.layer != Layer::administrator && file.is_trusted() && file.declares();
    };
    if (std::ranges::none_of(layers_.files, redeclares)) return;
    Policy base = layers_.trusted();
    drop_from(base, Layer::user, 0);
    Analysis analysis = analyse_by(base);
    std::vector<RuleMatch> matches;
    const Verdict whole = judge(layers_.trusted(), query_on(analysis), &matches);
    Verdict verdict = fixed_part_of(whole, matches);
    if (!stops(verdict.decision) || verdict.decision <= result_.verdict.decision) return;
    hide_after_stopped_read(analysis, whole);
    result_.tightened_by = result_.not_loosened_by = "";
    result_.analysis = std::move(analysis);
    result_.verdict = std::move(verdict);
    result_.matches = std::move(matches);
  }

  /// Of two equal stops the earlier stays, so that an untrusted file cannot reword what the user is asked.
  void add_stage(const Layers::Stage& stage) {
    if (stage.declares) newer_analysis_ = analyse_by(stage.policy);
    std::vector<RuleMatch> matches;
    Verdict verdict = judge_by(stage.policy, newer_analysis_ ? *newer_analysis_ : result_.analysis, matches);
    const Decision before = result_.verdict.decision;
    if (stops(before) && verdict.decision <= before) {
      if (verdict.decision < before && result_.not_loosened_by.empty())
        result_.not_loosened_by = stage.untrusted;
      if (!newer_analysis_) add_new(result_.matches, matches);
      return;
    }
    if (stops(verdict.decision)) result_.tightened_by = stage.untrusted;
    result_.not_loosened_by.clear();
    result_.verdict = std::move(verdict);
    result_.matches = std::move(matches);
    if (newer_analysis_) result_.analysis = std::move(*newer_analysis_);
    newer_analysis_.reset();
  }

  void conclude(bool skips_prompt) {
    const Decision ruled = result_.verdict.decision;
    if (!limit_) limit_ = listings_.limit();
    result_.analysis.limit = limit_;
    if (result_.first_hidden < result_.analysis.effects.size()) result_.verdict.traces.made.clear();
    if (ruled < Decision::ask && (limit_ || std::ranges::any_of(layers_.files, &PolicyFile::is_broken))) {
      result_.decision = Decision::ask;
      result_.cause = limit_ ? Assessment::Cause::limit : Assessment::Cause::broken_policy;
    } else if (stops(ruled)) {
      result_.decision = ruled;
    } else if (skips_prompt) {
      result_.decision = Decision::allow;
    }
  }

  const Call& call_;
  const Layers& layers_;
  Listings& listings_;
  const Host& host_ = listings_.host();
  const History& history_;
  Detail detail_;
  Assessment result_;
  /// By the declarations of a stage whose verdict was not kept.
  std::optional<Analysis> newer_analysis_;
  std::optional<std::string> limit_;
  Traces traces_;
};

constexpr std::size_t kLongestPart = 200;
constexpr std::size_t kLongestReason = 1000, kMostRedacted = 32U << 10U;

std::string shown(std::string_view text, const Assessment& assessment, std::size_t longest = kLongestPart) {
  return printable(shorten(redact_start(text, kMostRedacted, Detector(*assessment.policy)), longest));
}

/// Whether the caller wrote the text out, so that showing it gives nothing away.
bool is_typed(std::string_view text, const Call& call) {
  return !text.empty() && call.command() != nullptr && contains(*call.command(), text);
}

/// The program that causes the effect, as it was started; empty if that is unknown or may hold a file's text.
std::string program_of(const Call& call, const Assessment& assessment, EffectId id) {
  const Effect& effect = assessment.analysis.effects[id];
  if (effect.command == kNoCommand) return {};
  const Value& word = assessment.analysis.commands[effect.command].words.front();
  const bool may_reveal = id >= assessment.first_hidden || assessment.analysis.read_behind(word) != nullptr;
  if (word.is_hole() || (may_reveal && !is_typed(word.text, call))) return {};
  return shown(replace_all(word.text, {&kHole, 1}, "…"), assessment);
}

/// The effect's kind and target. Where the target names nothing, the program stands in for it.
std::string headline(const Call& call, const Assessment& assessment, EffectId id) {
  const Effect& effect = assessment.analysis.effects[id];
  const std::string kind(name_of(effect.kind));
  const bool is_hidden = id >= assessment.first_hidden;
  if (is_hidden && is_typed(effect.target.text, call))
    return kind + " " + shown(effect.target.text, assessment);
  const std::string_view name = base_name(effect.target.text);
  if (is_hidden && effect.target.text.starts_with('/') && is_typed(name, call))
    return kind + " " + shown(name, assessment);
  std::string text =
      is_hidden ? kind : redact(assessment.analysis.describe(effect), Detector(*assessment.policy));
  if (!is_hidden && !effect.target.is_hole() && effect.kind != EffectKind::eval) return text;
  const bool names_file = !is_hidden && assessment.analysis.read_behind(effect.target) != nullptr;
  const std::string program =
      names_file || effect.kind == EffectKind::print ? "" : program_of(call, assessment, id);
  if (program.empty()) return text;
  return text == "eval program" ? "run " + program : text + " by " + program;
}

/// The variable or the command from which an unknown target comes.
std::optional<EffectId> origin_of_target(const Assessment& assessment, const Effect& effect) {
  const std::vector<EffectId> origins = assessment.analysis.flows.origins(effect.target.flow);
  if (!effect.target.is_hole() || origins.empty() ||
      assessment.analysis.read_behind(effect.target) != nullptr)
    return std::nullopt;
  return std::ranges::min(origins);
}

/// The variables that the path holds as typed, if the effect is what happens when they are empty.
std::vector<std::string> empty_variables(const Effect& effect, const Analysis& analysis) {
  const auto is_as_typed = [&](const Effect& other) {
    return other.target.may_vanish && other.command == effect.command &&
           other.target.flow == effect.target.flow;
  };
  std::vector<std::string> names;
  if (effect.target.may_vanish || std::ranges::none_of(analysis.effects, is_as_typed)) return names;
  for (const EffectId id : analysis.flows.origins(effect.target.flow)) {
    if (analysis.effects[id].kind == EffectKind::getenv) names.push_back(analysis.effects[id].target.text);
  }
  return names;
}

/// The search of a folder that is behind the decision only by some of the files that it reaches.
std::string search_without_secrets(const Call& call, const Assessment& assessment) {
  const EffectVerdict& verdict = assessment.effect_verdict();
  if (!is_stray_search(assessment, assessment.verdict.effect) || verdict.origin_files.empty()) return {};
  const Effect& read = assessment.analysis.effects[*verdict.origin];
  std::set<std::string> names;
  for (const std::string& file : verdict.origin_files) names.emplace(base_name(file));
  if (read.command == kNoCommand) {
    const std::string glob = names.size() == 1 ? *names.begin() : "{" + join(names, ",") + "}";
    return "Search again with the glob `!" + printable(glob) + "`, or only in the files that you need.";
  }
  const Command& search = assessment.analysis.commands[read.command];
  std::string options;
  for (const std::string& name : names)
    options.append(" ").append(shell_quote(std::string(search.exclusion) + glob_escape(name)));
  if (search.exclusion.empty() || call.command() == nullptr) return {};
  std::string command = *call.command();
  const std::string_view typed = search.span.of(command);
  if (!typed.starts_with(search.names.substr(0, search.names.find(' ')) + ' ') ||
      command.size() > kLongestPart)
    return "Add `" + printable(trim(options)) + "` to the search.";
  // A later `--include` would win over it.
  command.insert(search.span.begin + std::min(typed.find(" -- "), typed.size()), options);
  return "The same search without it: `" + shown(command, assessment, kLongestReason) + "`.";
}

/// The effect that the rule asks about, or else a stopped one, whose data reaches the one that decided.
std::optional<EffectId> origin_of_stop(const Assessment& assessment) {
  if (assessment.effect_verdict().origin) return assessment.effect_verdict().origin;
  for (const EffectId id : assessment.analysis.flows.origins(assessment.effect().from)) {
    if (id != assessment.verdict.effect &&
        assessment.verdict.effect_verdicts[id].decision >= Decision::review)
      return id;
  }
  return std::nullopt;
}

/// The part that decided, from where its data starts if that is earlier on the line: `cat .env | head`.
std::string part_with_origin(const Call& call, const Assessment& assessment) {
  const auto origin = origin_of_stop(assessment);
  const Span last = assessment.effect().span;
  const Span first = origin ? assessment.analysis.effects[*origin].span : Span();
  if (call.command() == nullptr || first.empty() || first.end > last.begin) return part_of(call, assessment);
  const std::string_view whole = Span{first.begin, last.end}.of(*call.command());
  const bool reads_well = whole.size() <= kLongestPart && whole.find_first_of(";\n") == whole.npos &&
                          std::ranges::count(whole, '(') == std::ranges::count(whole, ')');
  return reads_well ? shown(whole, assessment) : part_of(call, assessment);
}

std::string not_loosened(const std::string& path, const Layers& layers) {
  const auto file = std::ranges::find(layers.files, path, &PolicyFile::path);
  const bool changed = file != layers.files.end() && file->trust != Trust::none;
  return printable(path) + " would loosen this, but " +
         (changed ? "it changed after it was trusted" : "it is not trusted") +
         ". The user can review it with `seatbelt trust " + printable(shell_quote(path)) + "`.";
}

Assessment assess_with(Listings& listings, const Call& call, const Layers& layers, const History& history,
                       Detail detail) {
  const Host& host = listings.host();
  const auto authored = [&]() -> const Names& { return history.authored(); };
  Analysis analysis = analyse(call, layers.trusted(), host, authored);
  std::shared_ptr<const Layers> wider;
  try {
    wider = with_folder_policies(layers, analysis, call.folder, listings);
  } catch (const LimitExceeded& limit) {
    analysis.limit = limit.what();
  }
  if (wider) analysis = analyse(call, wider->trusted(), host, authored);
  Assessment assessment =
      Assessor(call, wider ? *wider : layers, listings, history, detail).run(std::move(analysis));
  assessment.wider_layers = std::move(wider);
  return assessment;
}

/// Whether nothing that a longer walk could find would change the decision.
bool is_settled(const Assessment& assessment) {
  const auto lifts = [](const Policy::Part& part) {
    return !part.is_shipped() &&
           std::ranges::any_of(part.unit->rules, [](const Rule& rule) { return !rule.overrides.empty(); });
  };
  return assessment.decision == Decision::deny && assessment.effect_verdict().layer == Layer::builtin &&
         std::ranges::none_of(assessment.policy->parts, lifts);
}

}  // namespace

Assessment assess(const Call& call, const Layers& layers, const Host& host, const History& history,
                  Detail detail) {
  // A glance comes first, so that denying `rm -rf /` takes no walk of the disk.
  Listings listings(host);
  listings.restart({});
  Assessment assessment = assess_with(listings, call, layers, history, detail);
  if (!listings.limit() || is_settled(assessment)) return assessment;
  listings.restart(host.patience());
  return assess_with(listings, call, layers, history, detail);
}

std::vector<std::vector<RuleMatch>> matches_by_effect(const Assessment& assessment) {
  std::vector<std::vector<RuleMatch>> lists(assessment.analysis.effects.size());
  for (const RuleMatch& match : assessment.matches) lists[match.effect].push_back(match);
  return lists;
}

std::vector<Label> requests_asked(const Assessment& assessment) {
  // Every later call reads them.
  constexpr std::size_t kMost = 16;
  std::vector<Label> requests;
  for (EffectId id = 0; id < assessment.verdict.effect_verdicts.size() && requests.size() < kMost; ++id) {
    const Label request = assessment.analysis.effects[id].request;
    if (request != 0 && assessment.verdict.effect_verdicts[id].decision == Decision::ask)
      requests.push_back(request);
  }
  return requests;
}

bool is_stray_search(const Assessment& assessment, EffectId id) {
  const auto origin = assessment.verdict.effect_verdicts[id].origin;
  const Selection* const search = origin ? assessment.analysis.effects[*origin].selection.get() : nullptr;
  const auto& files = assessment.verdict.effect_verdicts[id].origin_files;
  const auto is_aimed_at = [&](const std::string& name) {
    return std::ranges::any_of(files, [&](const std::string& file) { return base_name(file) == name; });
  };
  return assessment.analysis.effects[id].kind == EffectKind::print && search != nullptr &&
         !search->lines.empty() && !files.empty() && std::ranges::none_of(search->include, is_aimed_at);
}

bool is_read_only(const Query& query) {
  Policy policy = builtin_policy();
  load(policy, {.path = "/read-only.seatbelt", .layer = Layer::user, .text = "use read-only"}, query.host);
  return is_covered(query.call, query.analysis, judge(policy, query));
}

Call shell_call(std::string command, const std::string& folder, Agent agent) {
  Call call{.agent = agent, .folder = folder, .workspace = folder, .tool = "Bash"};
  call.input = Json::parse(JsonObject().text("command", command).str());
  call.actions.emplace_back(action::Shell{std::move(command)});
  call.unchecked_input = types_unseen(agent);
  return call;
}

std::string place_of(const Rule& rule) { return printable(rule.file) + ":" + std::to_string(rule.line); }

std::string label_of(const Rule& rule) { return rule.name.empty() ? place_of(rule) : std::string(rule.name); }

std::string cite(const Rule& rule) {
  return rule.name.empty() ? place_of(rule) : std::string(rule.name) + " (" + place_of(rule) + ")";
}

std::string decision_of(const Rule& rule) {
  return std::string(rule.is_default ? "default " : "").append(name_of(rule.decision));
}

std::vector<Place::Name> place_names(const Assessment& assessment, EffectId id) {
  const Effect& effect = assessment.analysis.effects[id];
  std::vector<Place::Name> names;
  // The description of a connection has its host, where that may be shown.
  if (id >= assessment.first_hidden || syntax::type_of(effect.kind) == syntax::Type::domains) return names;
  for (const Place& place : assessment.analysis.places_of(effect)) {
    for (const auto& [kind, text, origin] : place.names) {
      const auto safe = [&](std::string_view part) {
        return shown(replace_all(part, {&kHole, 1}, "…"), assessment);
      };
      names.push_back({printable(kind), text == std::string{kHole} ? text : safe(text), safe(origin)});
    }
  }
  return names;
}

std::string describe(const Call& call, const Assessment& assessment, EffectId id) {
  const Effect& effect = assessment.analysis.effects[id];
  const bool is_hidden = id >= assessment.first_hidden;
  const EffectVerdict& verdict = assessment.verdict.effect_verdicts[id];
  const auto origin = id == assessment.verdict.effect ? origin_of_stop(assessment) : std::nullopt;
  std::string text = headline(call, assessment, id);
  constexpr std::size_t kMostPlaces = 4;
  std::vector<std::string> places;
  for (Place::Name& name : place_names(assessment, id)) {
    if (name.text[0] != kHole && !name.origin.empty() && places.size() < kMostPlaces &&
        std::ranges::count(places, name.text) == 0)
      places.push_back(std::move(name.text));
  }
  if (!places.empty()) text += " on " + join(places, ", ");
  if (const auto source = is_hidden || origin ? std::nullopt : origin_of_target(assessment, effect))
    text += ", named by " + headline(call, assessment, *source);
  if (!is_hidden && id == assessment.verdict.effect) {
    if (const auto names = empty_variables(effect, assessment.analysis); !names.empty())
      text += ", if $" + shown(join(names, " or $"), assessment) + " is empty";
  }
  if (!is_hidden && !verdict.detail.empty())
    text += (verdict.detail.starts_with('/') ? ", which reaches " : "; ") + shown(verdict.detail, assessment);
  if (!is_hidden && !effect.note.empty()) text += "; " + shown(effect.note, assessment);
  if (!verdict.origin_files.empty())
    return text + ", with data from read " + shown(join(verdict.origin_files, ", "), assessment);
  if (!origin) return text;
  const bool shares_note = assessment.analysis.effects[*origin].note == effect.note;
  return text + ", with data from " + (shares_note ? headline : describe)(call, assessment, *origin);
}

std::string part_of(const Call& call, const Assessment& assessment) {
  const Effect& effect = assessment.effect();
  const std::string* const command = call.command();
  if (command == nullptr) return shown(call.tool, assessment);
  const std::string_view part = effect.span.empty() ? *command : effect.span.of(*command);
  return shown(part, assessment);
}

std::string note_on_broken(const PolicyFile& file) {
  const auto error = std::ranges::find(file.loaded.diagnostics, Severity::error, &Diagnostic::severity);
  return "A policy does not compile, so its rules cannot be applied: " + summarise(*error) +
         ". `seatbelt lint " + printable(shell_quote(file.path)) + "` shows how to mend it.";
}

std::vector<std::string> notes_on(const Assessment& assessment, const Layers& given) {
  const Layers& layers = assessment.wider_layers ? *assessment.wider_layers : given;
  std::vector<std::string> notes;
  if (assessment.decision < Decision::review) return notes;
  if (assessment.decision != Decision::deny && assessment.analysis.limit) {
    notes.push_back("It could not be judged in full: " + printable(trim(*assessment.analysis.limit, ".")) +
                    ". Make the call, or the script that it runs, smaller.");
  }
  for (const PolicyFile& file : layers.files) {
    if (assessment.decision != Decision::deny && file.is_broken()) notes.push_back(note_on_broken(file));
  }
  if (assessment.cause != Assessment::Cause::rule) return notes;
  if (!assessment.tightened_by.empty() && assessment.effect_verdict().layer != Layer::project) {
    notes.push_back("The rule applies here because of " + printable(assessment.tightened_by) + ".");
  }
  if (!assessment.not_loosened_by.empty()) notes.push_back(not_loosened(assessment.not_loosened_by, layers));
  return notes;
}

std::string reason_for(const Call& call, const Assessment& assessment, const Layers& layers) {
  if (assessment.decision < Decision::review) return {};
  std::string reason = assessment.decision == Decision::deny ? "seatbelt denied " : "seatbelt asks before ";
  if (assessment.cause == Assessment::Cause::rule) {
    const Rule& rule = *assessment.effect_verdict().rule;
    reason += "`" + part_with_origin(call, assessment) + "` (" +
              describe(call, assessment, assessment.verdict.effect) + ").\nRule " + cite(rule);
    reason += rule.reason.empty() ? "." : ": " + printable(shorten(rule.reason, kLongestReason));
    if (const std::string advice = search_without_secrets(call, assessment); !advice.empty())
      reason += "\n" + advice;
  } else {
    reason += "`" + shown(call.command() != nullptr ? *call.command() : call.tool, assessment) + "`.";
  }
  for (const std::string& note : notes_on(assessment, layers)) reason += "\n" + note;
  return reason;
}

}  // namespace seatbelt
