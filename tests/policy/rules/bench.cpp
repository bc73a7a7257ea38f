#include "tests/policy/rules/bench.hpp"

#include <algorithm>
#include <memory>

#include "analysis/analyse.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "policy/rules/policy.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt::testing {

RuleBench::RuleBench(std::string_view user_policy, std::string_view files) : policy(builtin_policy()) {
  Policy::Part& builtin = policy.parts.front();
  Unit unit = *builtin.unit;
  unit.rules_by_kind = {};
  unit.questions = {};
  builtin.arena = std::make_shared<flat::Arena>();
  builtin.unit = &builtin.arena->keep(unit);
  if (!user_policy.empty()) add_policy(Layer::user, user_policy);

  for (const std::string_view file : split_words(files)) {
    const std::string_view entry = trim(file, "+!");
    const std::string_view path = entry.substr(0, std::min(entry.find('='), entry.find("->")));
    if (contains(entry, "->")) {
      host.add_link(path, std::string(entry.substr(path.size() + 2)));
    } else {
      host.add_file(path, std::string(trim(entry.substr(path.size()), "=")) + "\n");
    }
    if (file.starts_with('+')) host.mark_uncommitted(path);
    if (file.starts_with('!')) host.mark_ignored(path);
  }
}

void RuleBench::add_policy(Layer layer, std::string_view text) {
  const Loaded loaded =
      load(policy, {.path = project + "/.seatbelt", .layer = layer, .text = std::string(text)}, host);
  if (has_errors(loaded.diagnostics)) FAIL(render(loaded.diagnostics.front()));
}

Verdict RuleBench::judge(std::string_view command, std::vector<RuleMatch>* matches, bool exhaustive) {
  call.actions = {action::Shell{std::string(command)}};
  const Analysis analysis = analyse(call, policy, host);
  host.listings = host.git_questions = 0;
  return seatbelt::judge(policy, {call, analysis, host, history, project, exhaustive}, matches);
}

std::vector<FolderEntry> RuleBench::CountingHost::list(const std::string& folder,
                                                       std::size_t max_entries) const {
  if (!contains(folder, "/.git/")) ++listings;
  return MemoryHost::list(folder, max_entries);
}

std::optional<std::vector<GitEntry>> RuleBench::CountingHost::git_status(const std::string& path) const {
  ++git_questions;
  return MemoryHost::git_status(path);
}

bool RuleBench::PlainHistory::happened(Label after) const {
  return std::ranges::count(kept.happened, after) > 0;
}

bool RuleBench::PlainHistory::holds(std::string_view path, Label from) const {
  return std::ranges::any_of(kept.marks, [&](const Traces::Mark& mark) {
    return mark.from == from && (is_within(path, mark.path) || is_within(mark.path, path));
  });
}

bool RuleBench::PlainHistory::made(std::string_view path) const {
  return std::ranges::any_of(kept.made, [&](const std::string& top) { return is_within(path, top); });
}

void RuleBench::PlainHistory::remember(const Traces& traces) {
  kept.happened.insert(kept.happened.end(), traces.happened.begin(), traces.happened.end());
  kept.marks.insert(kept.marks.end(), traces.marks.begin(), traces.marks.end());
  kept.made.insert(kept.made.end(), traces.made.begin(), traces.made.end());
}

}  // namespace seatbelt::testing
