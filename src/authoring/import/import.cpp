#include "authoring/import/import.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "host/memory_host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxOriginBytes = 160;
/// Past this many, each grant is taken to overlap one of them, which keeps the work linear.
constexpr std::size_t kMaxInexactSubjects = 256;

std::string rule_text(const NativeEntry& entry) {
  // A plain `allow` would also lift built-in questions, which the source knows nothing of.
  const std::string_view decision =
      entry.decision == Decision::allow ? "default allow" : name_of(entry.decision);
  std::string text = format_text("{} {}{}{}\n", decision, entry.effects,
                                 entry.targets.size() > 1 ? "\n  " : " ", join(entry.targets, ",\n  "));
  for (const std::string& condition : entry.conditions) text += format_text("  when {}\n", condition);
  if (!entry.reason.empty()) text += format_text("  because {}\n", policy_string(entry.reason));
  return text;
}

void leave_out(NativeEntry& entry, std::string why) {
  entry.targets.clear();
  entry.shortfall = std::move(why);
}

void leave_out_if_invalid(NativeEntry& entry) {
  if (entry.targets.empty()) return;
  Policy policy = builtin_policy();
  const LoadRequest request{.path = MemoryHost::absolute(".seatbelt"), .text = rule_text(entry)};
  for (const Diagnostic& diagnostic : load(policy, request, MemoryHost()).diagnostics) {
    if (diagnostic.severity == Severity::error) leave_out(entry, diagnostic.message);
  }
}

/// A restriction that fell short may have been what narrowed a grant, so such grants go too.
void leave_out_widened_grants(std::vector<NativeEntry>& entries) {
  std::set<std::string> subjects;
  for (const NativeEntry& entry : entries) {
    if (entry.decision != Decision::allow && !entry.shortfall.empty() && !entry.subject.empty()) {
      subjects.insert(entry.subject);
    }
  }
  if (subjects.size() > kMaxInexactSubjects) subjects = {"*"};
  for (NativeEntry& entry : entries) {
    if (entry.decision != Decision::allow || entry.targets.empty()) continue;
    const auto overlaps = [&](const std::string& subject) {
      return glob_match(subject, entry.subject) || glob_match(entry.subject, subject);
    };
    if (std::any_of(subjects.begin(), subjects.end(), overlaps)) {
      leave_out(entry, "a restriction that may narrow it was not carried over exactly");
    }
  }
}

/// One rule for the entries that differ only in their targets, the strictest rules first.
std::vector<NativeEntry> merged(const std::vector<NativeEntry>& entries) {
  using Shape = std::tuple<Decision, std::string, std::vector<std::string>, std::string>;
  std::map<Shape, std::size_t> places;
  std::set<std::pair<std::size_t, std::string>> seen;
  std::vector<NativeEntry> rules;
  for (const NativeEntry& entry : entries) {
    for (const std::string& target : entry.targets) {
      const auto [place, is_new] =
          places.try_emplace({entry.decision, entry.effects, entry.conditions, entry.reason}, rules.size());
      if (is_new) rules.emplace_back(entry).targets.clear();
      if (seen.emplace(place->second, target).second) rules[place->second].targets.push_back(target);
    }
  }
  std::stable_sort(rules.begin(), rules.end(),
                   [](const NativeEntry& a, const NativeEntry& b) { return a.decision > b.decision; });
  return rules;
}

}  // namespace

ImportedPolicy import_policy(const std::vector<Source>& sources, const Host& host) {
  std::vector<NativeEntry> entries;
  std::vector<std::string> names;
  for (const Source& source : sources) {
    names.push_back(printable(base_name(source.path)));
    const bool is_codex = lower(source.path).ends_with(".rules");
    for (NativeEntry& entry : is_codex ? read_codex_rules(source) : read_claude_settings(source, host)) {
      entry.origin = format_text("{}: {}", names.back(), printable(shorten(entry.origin, kMaxOriginBytes)));
      leave_out_if_invalid(entry);
      entries.push_back(std::move(entry));
    }
  }
  leave_out_widened_grants(entries);

  ImportedPolicy imported{.text = format_text("# Imported from {}.\n", join(names, ", "))};
  for (const NativeEntry& rule : merged(entries)) imported.text += "\n" + rule_text(rule);
  for (const NativeEntry& entry : entries) {
    if (entry.shortfall.empty()) continue;
    if (imported.notes.empty()) imported.text += "\n";
    const std::string_view outcome = entry.targets.empty() ? "Left out" : "Narrower";
    imported.notes.push_back(format_text("{}: {}: {}", outcome, entry.origin, entry.shortfall));
    imported.text += format_text("# {}\n", imported.notes.back());
  }
  return imported;
}

std::string policy_string(std::string_view text) {
  return printable(text) == text ? json_quote(text) : ascii_json(json_quote(text));
}

std::optional<std::string> pattern_word(std::string_view glob) {
  if (contains(glob, '`') || printable(glob) != glob) return std::nullopt;
  if (glob.empty()) return R"("")";
  if (glob == "...") return "\\...";
  return escape(glob, " '\"()|&;<>$");
}

std::string under_home(const std::string& path, std::string_view home) {
  return home != "/" && is_within(path, home) ? "~" + path.substr(home.size()) : path;
}

}  // namespace seatbelt
