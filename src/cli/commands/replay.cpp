#include "authoring/replay.hpp"

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "agents/json.hpp"
#include "audit/lines.hpp"
#include "audit/log_files.hpp"
#include "authoring/recorded_calls.hpp"
#include "cli/file_operands.hpp"
#include "cli/log_options.hpp"
#include "cli/progress.hpp"
#include "cli/subcommand.hpp"
#include "effect/limits.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "text/counted.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kUsualSamples = 3;
constexpr std::size_t kLongestCall = 120;

std::optional<Proposal> chosen_proposal(const Arguments& arguments, const Host& host) {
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

std::vector<std::string> chosen_files(const Arguments& arguments, const Host& host) {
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
    text += fmt::format("{}: {} from {} to {}\n", printable(group.rule), counted(group.count, "call"),
                        name_of(group.before), name_of(group.after));
    for (const auto& sample : group.samples)
      text += "    " + printable(shorten(sample.call, kLongestCall)) + "\n";
    text += '\n';
  }
  text += fmt::format("{} of {} would change.\n", changes.changed, counted(changes.judged, "call"));
  if (changes.changed_anyway > 0)
    text += fmt::format("{} more would change with or without the proposal.\n", changes.changed_anyway);
  if (changes.skipped > 0)
    text += fmt::format("Skipped as too long to be logged whole: {}.\n", counted(changes.skipped, "call"));
  return text;
}

std::string as_json(const ReplayChanges& changes) {
  std::vector<std::string> groups;
  for (const auto& group : changes.groups()) {
    std::vector<std::string> samples;
    samples.reserve(group.samples.size());
    for (const auto& sample : group.samples) {
      samples.push_back(fmt::format(R"({{"time":"{}","folder":{},"call":{}}})", format_log_time(sample.time),
                                    json_quote(sample.folder), json_quote(sample.call)));
    }
    groups.push_back(fmt::format(R"({{"rule":{},"from":"{}","to":"{}","count":{},"examples":[{}]}})",
                                 json_quote(group.rule), name_of(group.before), name_of(group.after),
                                 group.count, join(samples, ",")));
  }
  return ascii_json(fmt::format(
             R"({{"version":1,"judged":{},"changed":{},"changed_anyway":{},"skipped":{},"groups":[{}]}})",
             changes.judged, changes.changed, changes.changed_anyway, changes.skipped, join(groups, ","))) +
         "\n";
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
      for (const LogEntry& entry : calls.read_line(line)) {
        if (filter.admits(entry)) changes.add(entry);
      }
      progress.advance(line.size() + 1);
    });
    unreadable += calls.unreadable();
  }
  return unreadable;
}

int run(const Arguments& arguments) {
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

}  // namespace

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
                                       Parameter::Count::many},
                                      {"--transcripts", "Read all transcripts of Claude Code and Codex"},
                                      {"--policy", "Add this policy, as a trusted one", "FILE"},
                                      {"--as", "Let it replace the policy at this path", "PATH"},
                                      {"--examples", "Show this many calls for each rule; by default 3", "N"},
                                      {"--json", "Print one JSON object"}}),
      .run = run};
}

}  // namespace seatbelt
