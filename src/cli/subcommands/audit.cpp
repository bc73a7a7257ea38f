// The subcommands that read the audit log: `log`, `report`, `replay` and `suggest`.
#include <unistd.h>

#include <chrono>
#include <deque>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "audit/log.hpp"
#include "audit/reader.hpp"
#include "audit/report.hpp"
#include "authoring/replay.hpp"
#include "authoring/suggest.hpp"
#include "base/display.hpp"
#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "undo/store.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kUsualRows = 50;
constexpr std::size_t kLongestCall = 100;
constexpr std::chrono::milliseconds kPause{200};
constexpr std::string_view kRowFormat = "{:<8}  {:<19}  {:<8}  {:<7}  {:<4}  {:<26}  {}\n";

/// The names of the calls that can be undone.
using Saved = std::set<std::string>;

Saved saved_calls() {
  Saved names;
  for (const undo::Entry& entry : undo::entries_in(undo_folder(SystemHost()))) names.insert(entry.id);
  return names;
}

std::string line_for_programs(std::string_view line, const Saved& saved) {
  const bool is_saved = !saved.empty() && saved.contains(parse_log_entry(line)->decision.id);
  return ascii_json(is_saved ? std::string(line.substr(0, line.rfind('}'))) + R"(,"undo":true})"
                             : std::string(line)) +
         "\n";
}

std::string row_of(std::string_view line, const Saved& saved) {
  const LogEntry entry = *parse_log_entry(line);
  const LoggedDecision& decision = entry.decision;
  const bool shows_unenforced = decision.verdict < Decision::ask && decision.unenforced != Decision::pass;
  const std::string verdict = decision.missed_door  ? "no-door"
                              : !entry.is_verdict() ? "hidden"
                              : shows_unenforced    ? format_text("({})", name_of(decision.unenforced))
                                                    : std::string(name_of(decision.verdict));
  const std::string rule = !entry.is_verdict() ? join(decision.redacted, ",")
                           : shows_unenforced  ? decision.unenforced_rule
                                               : decision.rule;
  return format_text(kRowFormat, printable(decision.id.substr(0, kEntryNameLength)),
                     format_local_time(entry.time), name_of(entry.call.agent), verdict,
                     saved.contains(decision.id) ? "yes" : "-",
                     rule.empty() ? "-" : printable(base_name(rule)),
                     printable(shorten(summary_of(entry.call), kLongestCall)));
}

std::string in_full(std::string_view line, bool is_approved) {
  const LogEntry entry = *parse_log_entry(line);
  const Json fields = Json::parse(line);
  const LoggedDecision& decision = entry.decision;
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const char* label, std::string_view text) {
    if (!text.empty()) rows.push_back({label, printable(text)});
  };
  add("time", format_local_time(entry.time));
  for (const char* const name : {"user", "machine", "seatbelt", "policies"})
    add(name, fields[name].text_or_empty());
  add("agent", name_of(entry.call.agent));
  add("conversation", entry.call.conversation);
  add("sub-agent", entry.call.subagent);
  add("project", decision.project);
  add("folder", entry.call.folder);
  add("tool", entry.call.tool);
  if (fields["arguments"]) add("arguments", fields["arguments"].compact());
  for (const Json& place : fields["places"].elements())
    add("place", place["kind"].text_or_empty() + " " + place["name"].text_or_empty());
  add("verdict", std::string(name_of(decision.verdict)) + (is_approved ? ", then approved" : ""));
  if (decision.policy != decision.verdict) add("by the rules", name_of(decision.policy));
  add("rule", decision.rule);
  add("classifier", decision.classifier);
  if (decision.unenforced != Decision::pass) {
    add("audit only", format_text("{} by {}", name_of(decision.unenforced), decision.unenforced_rule));
  }
  if (saved_calls().contains(decision.id))
    add("undo", "seatbelt undo " + decision.id.substr(0, kEntryNameLength));
  add("took", format_text("{} microseconds", decision.microseconds));
  return columns(rows) + "\n" + indented(summary_of(entry.call) + (entry.is_cut ? "…" : ""), "    ") +
         (decision.reason.empty() ? "" : "\n" + indented(decision.reason, ""));
}

int show_entry(const std::string& name, bool as_json) {
  std::string found;
  bool is_approved = false;
  LogReader(own_log_folder(), {}).read_latest([&](const LogEntry& entry, std::string_view line) {
    if (!entry.decision.id.starts_with(name)) return true;
    if (!entry.is_approval) found = line;
    is_approved = is_approved || entry.is_approval;
    return found.empty();
  });
  if (found.empty()) {
    print_error("No entry is named " + printable(name) +
                ". `seatbelt log` shows the names in its first column.\n");
    return 1;
  }
  print_out(as_json ? line_for_programs(found, saved_calls()) : in_full(found, is_approved));
  return 0;
}

int run_log(const CommandLine& arguments) {
  const bool as_json = arguments.has("--json");
  const bool follows = arguments.has("--follow");
  if (const auto name = arguments.value("ENTRY")) return show_entry(*name, as_json);
  const std::size_t limit = chosen_count(arguments, "--limit", as_json && !follows ? 0 : kUsualRows);
  LogReader reader(own_log_folder(), chosen_filter(arguments));

  Saved saved = saved_calls();
  std::size_t shown = 0;
  const auto show = [&](std::string_view line) {
    if (shown++ == 0 && !as_json)
      print_out(format_text(kRowFormat, "ENTRY", "TIME", "AGENT", "VERDICT", "UNDO", "RULE", "CALL"));
    print_out(as_json ? line_for_programs(line, saved) : row_of(line, saved));
  };
  const auto show_new = [&](const LogEntry& entry, std::string_view line) {
    if (!entry.is_approval) show(line);
  };
  std::deque<std::string> latest;
  bool has_older = false;
  if (limit == 0) {
    reader.read_new(show_new);
  } else {
    reader.read_latest([&](const LogEntry& entry, std::string_view line) {
      if (entry.is_approval) return true;
      has_older = latest.size() == limit;
      if (!has_older) latest.emplace_front(line);
      return !has_older;
    });
  }
  for (const std::string& line : latest) show(line);
  note_unreadable_lines(reader.unreadable_lines());
  if (shown == 0 && !follows)
    print_error("No logged call fits. The log is in " + printable(own_log_folder()) + ".\n");
  if (has_older && !follows && !arguments.has("--limit"))
    print_error(format_text("The latest {}. `--limit 0` shows all.\n", shown));
  if (!follows) return 0;
  for (;;) {
    std::this_thread::sleep_for(kPause);
    reader.read_new([&](const LogEntry& entry, std::string_view line) {
      saved = saved_calls();
      show_new(entry, line);
    });
  }
}

int run_report(const CommandLine& arguments) {
  AuditReport report;
  LogReader reader(own_log_folder(), chosen_filter(arguments));
  const Saved saved = saved_calls();
  reader.read_new(
      [&](const LogEntry& entry, std::string_view) { report.add(entry, saved.contains(entry.decision.id)); });
  note_unreadable_lines(reader.unreadable_lines());
  const std::string output =
      arguments.value("--output").value_or(isatty(STDOUT_FILENO) != 0 ? "seatbelt-report.html" : "-");
  if (output == "-") {
    print_out(report.html());
  } else {
    replace_file(absolute_path(output), report.html(), kPrivateFile);
    print_out("Wrote " + printable(output) + ".\n");
  }
  return 0;
}

constexpr std::size_t kUsualSamples = 3;
constexpr std::size_t kLongestExample = 120;

std::optional<Proposal> chosen_proposal(const CommandLine& arguments, const Host& host) {
  const auto file = arguments.value("--policy");
  const auto place = arguments.value("--as");
  if (place && !file) throw std::runtime_error("--as needs --policy");
  if (!file) return std::nullopt;
  const auto replaced = as_policy_path(absolute_path(place.value_or(*file)), host);
  if (place && !replaced)
    throw std::runtime_error("--as takes the path of a .seatbelt file, or of your own policy");
  return Proposal{replaced.value_or(absolute_path(*file)), read_named_file(*file, kMaxPolicyBytes),
                  replaced.has_value()};
}

std::vector<std::string> chosen_files(const CommandLine& arguments, const Host& host) {
  std::vector<std::string> files;
  for (const std::string& path : arguments.all("PATH")) add_record_files(absolute_path(path), host, files);
  if (arguments.has("--transcripts")) {
    for (const std::string& folder : transcript_folders(host)) add_record_files(folder, host, files);
  }
  return arguments.has("--transcripts") || !arguments.all("PATH").empty() ? files
                                                                          : log_files(own_log_folder());
}

std::string as_text(const ReplayChanges& changes) {
  std::string text;
  for (const auto& group : changes.groups()) {
    text += format_text("{}: {} from {} to {}\n", printable(group.rule), counted(group.count, "call"),
                        name_of(group.before), name_of(group.after));
    for (const auto& sample : group.samples)
      text += "    " + printable(shorten(sample.call, kLongestExample)) + "\n";
    text += '\n';
  }
  text += format_text("{} of {} would change.\n", changes.changed, counted(changes.judged, "call"));
  if (changes.changed_anyway > 0)
    text += format_text("{} more would change with or without the proposal.\n", changes.changed_anyway);
  if (changes.skipped > 0)
    text += format_text("Skipped as too long to be logged whole: {}.\n", counted(changes.skipped, "call"));
  return text;
}

std::string as_json(const ReplayChanges& changes) {
  std::vector<std::string> groups;
  for (const auto& group : changes.groups()) {
    std::vector<std::string> samples;
    samples.reserve(group.samples.size());
    for (const auto& sample : group.samples) {
      samples.push_back(JsonObject()
                            .text("time", format_log_time(sample.time))
                            .text("folder", sample.folder)
                            .text("call", sample.call)
                            .str());
    }
    JsonObject object;
    object.text("rule", group.rule).text("from", name_of(group.before)).text("to", name_of(group.after));
    groups.push_back(object.number("count", group.count).json("examples", json_array(samples)).str());
  }
  JsonObject all;
  all.number("version", 1).number("judged", changes.judged).number("changed", changes.changed);
  all.number("changed_anyway", changes.changed_anyway).number("skipped", changes.skipped);
  return ascii_json(all.json("groups", json_array(groups)).str()) + "\n";
}

/// Returns how many lines could not be read.
std::size_t replay_files(const std::vector<std::string>& files, const LogFilter& filter,
                         ReplayChanges& changes) {
  std::uint64_t bytes = 0;
  for (const std::string& file : files) bytes += file_size(file);
  ProgressBar progress(bytes);
  std::size_t unreadable = 0;
  for (const std::string& file : files) {
    RecordedCalls calls;
    read_lines(file, [&](std::string_view line) {
      for (LogEntry& entry : calls.read_line(line)) {
        if (filter.admits(entry)) changes.add(std::move(entry), line.size());
      }
      progress.advance(line.size() + 1);
    });
    unreadable += calls.unreadable();
  }
  changes.finish();
  return unreadable;
}

int run_replay(const CommandLine& arguments) {
  const SystemHost host;
  ReplayChanges changes(chosen_proposal(arguments, host),
                        chosen_count(arguments, "--examples", kUsualSamples));
  note_unreadable_lines(replay_files(chosen_files(arguments, host), chosen_filter(arguments), changes));
  print_out(arguments.has("--json") ? as_json(changes) : as_text(changes));
  if (changes.judged == 0) {
    print_error(
        "No call was found. Replay reads seatbelt's log or, with --transcripts or a path, the transcripts of "
        "Claude Code and Codex.\n");
  }
  return 0;
}

constexpr std::size_t kUsualApprovals = 3;

std::string with_evidence(const SuggestedRule& rule) {
  const std::string unapproved = format_text(", {} of them never approved", rule.lifted_unapproved);
  return format_text("\n# Approved {} when {} asked.\n# Replay: {} would change from ask to pass{}.\n{}",
                     counted(rule.approvals, "time"), printable(join(rule.askers, " and ")),
                     counted(rule.lifted, "logged call"), rule.lifted_unapproved > 0 ? unapproved : "",
                     rule.text);
}

int run_suggest(const CommandLine& arguments) {
  const std::size_t fewest = chosen_count(arguments, "--approvals", kUsualApprovals);
  const Suggestions suggestions = suggest_rules(own_log_folder(), chosen_filter(arguments), fewest);
  if (suggestions.rules.empty()) {
    print_out(format_text(
        "# Nothing to suggest. The log holds {} that would still ask, and a rule needs {} alike.\n",
        counted(suggestions.approved, "approved call"), fewest));
  } else {
    print_out("# Add the rules that you agree with to " +
              printable(user_policies(SystemHost()).front().path) + ".\n");
  }
  for (const SuggestedRule& rule : suggestions.rules) print_out(with_evidence(rule));
  if (suggestions.uncoverable > 0) {
    print_out(format_text(
        "\n# No narrow rule covers {}: the ask cannot be overridden from your policy, or is about\n"
        "# an unknown value, a secret, or where data came from.\n",
        counted(suggestions.uncoverable, "approved call")));
  }
  return 0;
}

}  // namespace

Subcommand log_subcommand() {
  return {.name = "log",
          .summary = "Show the logged decisions, or one in full",
          .description =
              "A verdict in parentheses is one that `set mode audit` did not enforce. "
              "Exits 1 if there is no entry of the given name.",
          .parameters = with_log_filters(
              {{"ENTRY", "A name from the table's first column"},
               {"--limit", "Show the latest N; 0 for all. By default 50, or all with --json", "N"},
               {"--follow", "Go on showing new entries until interrupted"},
               {"--json", "Print one JSON object for each entry"}}),
          .run = run_log};
}

Subcommand report_subcommand() {
  return {.name = "report",
          .summary = "Turn the audit log into one HTML page",
          .description =
              "The page shows decisions over time, the rules that fire most and a searchable list of "
              "stops. It goes to standard output or, on a terminal, to seatbelt-report.html.",
          .parameters = with_log_filters({{"--output", "Write the page to this file", "FILE"}}),
          .run = run_report};
}

Subcommand replay_subcommand() {
  return {
      .name = "replay",
      .summary = "Judge past calls again, and show which verdicts would change",
      .description =
          "Nothing is run, and the classifier is not asked. Files are taken as they are now. A call in a "
          "transcript counts as one that passed. Exits 2 if a policy does not compile.",
      .parameters = with_log_filters({{"PATH",
                                       "Transcripts or logs, or folders of them; by default, the audit log",
                                       {},
                                       CliParameter::Count::many},
                                      {"--transcripts", "Read all transcripts of Claude Code and Codex"},
                                      {"--policy", "Add this policy, as a trusted one", "FILE"},
                                      {"--as", "Let it replace the policy at this path", "PATH"},
                                      {"--examples", "Show this many calls for each rule; by default 3", "N"},
                                      {"--json", "Print one JSON object"}}),
      .run = run_replay};
}

Subcommand suggest_subcommand() {
  return {.name = "suggest",
          .summary = "Propose rules for the asks that you keep approving",
          .description = "Prints a policy and changes no file. It never proposes lifting a denial.",
          .parameters = with_log_filters(
              {{"--approvals", "How many approvals a rule needs; by default 3", "N"}}, ByDecision::no),
          .run = run_suggest};
}

}  // namespace seatbelt
