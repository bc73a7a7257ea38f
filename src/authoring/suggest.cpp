#include "authoring/suggest.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "audit/reader.hpp"
#include "authoring/narrow_rule.hpp"
#include "authoring/replay.hpp"
#include "host/places.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// The ids of the approved calls.
using Consents = std::set<std::string>;

/// What the log shows of the user's approvals.
struct Approved {
  Consents ids;
  std::map<RuleStem, std::map<std::string, Consents>> by_stem_and_end;
};

bool is_question(Decision decision) { return decision == Decision::ask || decision == Decision::review; }

Approved gather(const std::string& log_folder, const LogFilter& filter, Suggestions& suggestions) {
  Approved approved;
  LogReader(log_folder, filter).read_new([&](const LogEntry& entry, std::string_view) {
    if (entry.is_approval) approved.ids.insert(entry.decision.id);
  });
  Replayer replayer;
  LogReader(log_folder, filter).read_new([&](const LogEntry& entry, std::string_view) {
    if (entry.is_approval || entry.is_cut || !approved.ids.contains(entry.decision.id)) return;
    const Assessment now = replayer.under_present(entry, Detail::meetings);
    if (is_question(now.decision)) {
      ++suggestions.approved;
      const auto effects = approved_effects(now, entry.decision.project);
      if (!effects) ++suggestions.uncoverable;
      for (const ApprovedEffect& effect : effects.value_or(std::vector<ApprovedEffect>{})) {
        approved.by_stem_and_end[effect.stem][effect.end].insert(entry.decision.id);
      }
    }
    replayer.remember(entry, now);
  });
  return approved;
}

/// The ends that were each approved often enough. Failing that, all of them, if they are the last
/// words of one long command or the files of one folder.
std::vector<std::string> chosen_ends(const RuleStem& stem, const std::map<std::string, Consents>& ends,
                                     std::size_t fewest) {
  constexpr std::size_t kMostEnds = 12;
  std::vector<std::string> often, all;
  for (const auto& [end, consents] : ends) {
    all.push_back(end);
    if (consents.size() >= fewest) often.push_back(end);
  }
  const bool are_alike =
      stem.start.size() >= (stem.kind == EffectKind::run ? 3 : 1) && all.size() <= kMostEnds;
  return often.empty() && are_alike ? all : often;
}

std::string fresh_name(const RuleStem& stem, const std::string& end, std::set<std::string>& taken) {
  std::vector<std::string> words = stem.start;
  words.push_back(end);
  if (stem.kind != EffectKind::run) words = {std::string(name_of(stem.kind)), end};
  words.resize(std::min<std::size_t>(words.size(), 2));
  std::string plain = lower(join(words, " "));
  std::ranges::replace_if(plain, std::not_fn(is_identifier_char), ' ');
  const std::string start = "approved." + join(split_words(plain), "-");
  std::string name = start;
  for (int number = 2; !taken.insert(name).second; ++number) name = start + '-' + std::to_string(number);
  return name;
}

std::set<std::string> names_in_force(const Host& host) {
  std::set<std::string> names;
  const Layers layers = load_layers({}, host);
  for (const Policy::Part& part : layers.all().parts) {
    for (const Rule& rule : part.unit->rules) names.emplace(rule.name);
  }
  return names;
}

std::vector<SuggestedRule> draft(const Approved& approved, std::size_t fewest, const Host& host) {
  std::set<std::string> names = names_in_force(host);
  std::vector<SuggestedRule> rules;
  for (const auto& [stem, all_ends] : approved.by_stem_and_end) {
    const std::vector<std::string> ends = chosen_ends(stem, all_ends, fewest);
    Consents consents;
    for (const std::string& end : ends) consents.insert(all_ends.at(end).begin(), all_ends.at(end).end());
    if (ends.empty() || consents.size() < fewest) continue;
    const std::string name = fresh_name(stem, ends.front(), names);
    rules.push_back({name,
                     narrow_rule(name, stem, ends, host.home()),
                     {stem.askers.begin(), stem.askers.end()},
                     consents.size()});
  }
  return rules;
}

/// Replays the whole log with the rules, and removes those that lift no ask or do lift a denial.
void try_out(std::vector<SuggestedRule>& rules, const Consents& approved, const std::string& log_folder,
             const Host& host) {
  Proposal proposal{.path = join_path(config_folder(host), "suggested.seatbelt"), .layer = Layer::user};
  for (const SuggestedRule& rule : rules) proposal.text += rule.text;
  Replayer replayer(proposal);
  std::set<std::string> lifting_denials;
  LogReader(log_folder, {}).read_new([&](const LogEntry& entry, std::string_view) {
    if (entry.is_approval || entry.is_cut) return;
    const Assessment before = replayer.under_present(entry);
    const Assessment after =
        before.decision >= Decision::review ? replayer.under_proposal(entry) : Assessment{};
    for (SuggestedRule& rule : rules) {
      const auto is_its = [&](const Ruling& ruling) {
        return ruling.rule != nullptr && ruling.rule->name == rule.name;
      };
      if (after.decision >= before.decision || std::ranges::none_of(after.verdict.rulings, is_its)) continue;
      if (before.decision == Decision::deny) lifting_denials.insert(rule.name);
      ++rule.lifted;
      if (entry.decision.verdict >= Decision::ask && !approved.contains(entry.decision.id))
        ++rule.lifted_unapproved;
    }
    replayer.remember(entry, before);
  });
  std::erase_if(rules, [&](const SuggestedRule& rule) {
    return rule.lifted == 0 || lifting_denials.contains(rule.name);
  });
}

}  // namespace

Suggestions suggest_rules(const std::string& log_folder, const LogFilter& filter,
                          std::size_t fewest_approvals) {
  const SystemHost host;
  Suggestions suggestions;
  const Approved approved = gather(log_folder, filter, suggestions);
  suggestions.rules = draft(approved, fewest_approvals, host);
  if (!suggestions.rules.empty()) try_out(suggestions.rules, approved.ids, log_folder, host);
  std::ranges::stable_sort(suggestions.rules, std::greater(), &SuggestedRule::approvals);
  return suggestions;
}

}  // namespace seatbelt
