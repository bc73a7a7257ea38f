// Judges recorded calls again, on the disk as it is now. Nothing is run or stored.
#pragma once

#include <cstddef>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "agents/transcript.hpp"
#include "audit/reader.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "host/host.hpp"
#include "host/system_host.hpp"

namespace seatbelt {

// The calls that replay reads: entries of the audit log, and tool calls in agents' transcripts.

/// Reads one file.
class RecordedCalls {
 public:
  /// A call from a transcript is given as one that passed.
  std::vector<LogEntry> read_line(std::string_view line);
  /// Torn entries, and calls whose arguments cannot be read.
  std::size_t unreadable() const { return unreadable_; }

 private:
  TranscriptReader transcript_;
  /// Codex's latest call, if it is a script. The records after it say which tools the script called.
  std::optional<TranscriptEntry> script_;
  std::size_t unreadable_ = 0;
};

/// Those of Claude Code and Codex that exist.
std::vector<std::string> transcript_folders(const Host& host);
/// Adds the path or, for a folder, the JSON Lines files in and below it, sorted.
void add_record_files(const std::string& path, const Host& host, std::vector<std::string>& files);

/// A policy to try out. It counts as trusted.
struct Proposal {
  /// Absolute.
  std::string path;
  std::string text;
  /// It stands in for the file at `path`, wherever that one applies. Otherwise it is added to the
  /// policies of every project, as the nearest of `layer`.
  bool replaces = false;
  Layer layer = Layer::project;
};

class Replayer {
 public:
  explicit Replayer(std::optional<Proposal> proposal = std::nullopt) : proposal_(std::move(proposal)) {}

  // These throw if a policy does not compile. An assessment lasts until `remember`.
  Assessment under_present(const LogEntry& entry, Detail detail = Detail::verdict);
  Assessment under_proposal(const LogEntry& entry);
  /// Ends the work on an entry, and lets later calls of its conversation know what it did.
  void remember(const LogEntry& entry, const Assessment& assessment);
  /// Takes the id of the ask's entry.
  void approve(const std::string& id);

 private:
  /// Those whose policies apply to a call, as `load_layers` takes them.
  using Folders = std::vector<std::string>;
  /// What one conversation has done so far.
  struct Past {
    MemoryHistory history;
    /// By the id of the entry that asked about them.
    std::map<std::string, std::vector<Label>> requests;
    std::string first_folder;
    std::size_t last_used = 0;
  };
  Past& past_of(const LogEntry& entry);
  Folders folders_of(const LogEntry& entry);

  std::optional<Proposal> proposal_;
  SystemHost host_;
  std::map<Folders, Layers> present_, proposed_;
  std::map<std::string, Past> conversations_;
  std::size_t calls_ = 0;
};

/// `allow` only says that the agent's own prompt is skipped, so it counts as `pass`.
constexpr Decision as_stop(Decision decision) {
  return decision == Decision::allow ? Decision::pass : decision;
}

/// The calls whose verdict would change, by rule.
class ReplayChanges {
 public:
  struct Sample {
    LogTime time;
    std::string folder, call;
  };
  struct Group {
    /// The rule that would stop them or, if none, the one that did.
    std::string rule;
    Decision before = Decision::pass, after = Decision::pass;
    std::size_t count = 0;
    /// The first few different ones, redacted.
    std::vector<Sample> samples;
  };

  ReplayChanges(const std::optional<Proposal>& proposal, std::size_t most_samples);

  /// Conversations are judged side by side, so the counts are whole only after `finish`. `bytes` is
  /// the size of the entry's record.
  void add(LogEntry entry, std::size_t bytes);
  void finish();
  /// The largest first.
  std::vector<Group> groups() const;

  std::size_t judged = 0, changed = 0;
  /// Too long to have been logged whole.
  std::size_t skipped = 0;
  /// They change without the proposal just as with it, and are not in `changed`.
  std::size_t changed_anyway = 0;

 private:
  struct Job {
    LogEntry entry;
    /// Its verdict now, if that is another.
    std::optional<Decision> after;
    std::string rule;
    bool changes_anyway = false;
  };

  /// Waits for the batch that is being judged, counts it, and starts the next.
  void next_batch();
  /// Judges the conversations of that replayer.
  void judge_batch(std::size_t lane);
  void note_change(const Job& job);

  bool has_proposal_;
  std::vector<Replayer> replayers_;
  std::vector<Job> waiting_, batch_;
  std::size_t waiting_bytes_ = 0;
  std::size_t most_samples_;
  std::map<std::tuple<std::string, Decision, Decision>, Group> groups_;
  /// Last, so that they end before what they use.
  std::vector<std::future<void>> lanes_;
};

}  // namespace seatbelt
