#include "authoring/replay.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <stdexcept>
#include <thread>

#include "agents/install/setup.hpp"
#include "agents/protocol.hpp"
#include "authoring/compilation.hpp"
#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

void make_shell_call(TranscriptEntry& call, const Json& command, const std::string& folder) {
  std::vector<std::string> words;
  for (const Json& word : command.elements()) words.push_back(word.text_or_empty());
  const bool is_script = words.size() == 3 && words[0].ends_with("sh") && has_word("-c -lc", words[1]);
  std::string text = is_script ? words[2] : command.text_or_empty();
  for (std::size_t at = 0; !is_script && at < words.size(); ++at)
    text.append(at > 0 ? " " : "").append(shell_quote(words[at]));
  call.tool = "Bash";
  call.input = JsonObject().text("command", text).str();
  call.folder = normalise_path(join_path(call.folder, folder));
}

/// Codex shows its hooks other names and arguments than its model uses.
void rename_codex_call(TranscriptEntry& call) {
  const Json input = Json::parse(call.input);
  if (has_word("exec_command shell shell_command", call.tool)) {
    make_shell_call(call, input[input["cmd"] ? "cmd" : "command"], input["workdir"].text_or_empty());
  } else if (call.tool == "apply_patch" && input["input"]) {
    call.input = input["input"].compact();
  }
}

std::string patch_of(const Json& changes) {
  std::string patch = "*** Begin Patch\n";
  for (const std::string& path : changes.keys()) {
    const Json change = changes[path];
    const std::string type = change["type"].text_or_empty();
    patch += format_text("*** {} File: {}\n",
                         type == "add"      ? "Add"
                         : type == "delete" ? "Delete"
                                            : "Update",
                         path);
    if (change["move_path"]) patch += "*** Move to: " + change["move_path"].text_or_empty() + "\n";
  }
  return patch + "*** End Patch\n";
}

/// Codex names a folder by its path or by a file URL.
std::string path_of(const std::string& folder) {
  constexpr std::string_view kScheme = "file://";
  return folder.starts_with(kScheme) ? percent_decode(folder.substr(kScheme.size())) : folder;
}

/// The command or patch that a record says the script has carried out.
std::optional<TranscriptEntry> call_of_script(TranscriptEntry script, std::string_view line) {
  if (!contains(line, "\"item_completed\"")) return std::nullopt;
  const Json item = Json::parse(line)["payload"]["item"];
  if (item["type"].text() == "CommandExecution") {
    make_shell_call(script, item["command"], path_of(item["cwd"].text_or_empty()));
  } else if (item["type"].text() == "FileChange" && item["changes"].is_object()) {
    script.tool = "apply_patch";
    script.input = json_quote(patch_of(item["changes"]));
  } else {
    return std::nullopt;
  }
  return script;
}

LogEntry entry_of(const TranscriptEntry& recorded, Agent agent, const std::string& workspace) {
  Call call = read_tool_call(agent, recorded.tool, recorded.input, recorded.folder);
  call.conversation = recorded.conversation;
  if (workspace.starts_with('/')) call.workspace = normalise_path(workspace);
  constexpr std::size_t kToSeconds = std::string_view("2026-03-01T09:30:00").size();
  return {.time = parse_log_time(recorded.time.substr(0, kToSeconds)).value_or(LogTime()),
          .call = std::move(call)};
}

// These keep memory from growing with the log.
constexpr std::size_t kMostLayers = 128;
constexpr std::size_t kMostConversations = 256;
constexpr std::size_t kCallsPerHost = 5'000;
constexpr std::size_t kBytesPerBatch = 1U << 20U;
constexpr unsigned kMostLanes = 8;

/// The real machine, with the proposal saved at its path.
class HostWithProposal : public SystemHost {
 public:
  explicit HostWithProposal(const Proposal& proposal) : proposal_(proposal) {}

  FileKind kind(const std::string& path) const override {
    const FileKind real = SystemHost::kind(path);
    if (path == proposal_.path) return FileKind::file;
    return real == FileKind::missing && is_within(proposal_.path, path) ? FileKind::folder : real;
  }
  std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const override {
    std::vector<FolderEntry> entries = SystemHost::list(folder, max_entries);
    if (folder == parent_path(proposal_.path) && SystemHost::kind(proposal_.path) == FileKind::missing)
      entries.push_back({std::string(base_name(proposal_.path))});
    return entries;
  }
  FileText read(const std::string& path, std::size_t max_bytes) const override {
    return path == proposal_.path ? FileText{.text = proposal_.text} : SystemHost::read(path, max_bytes);
  }

 private:
  const Proposal& proposal_;
};

void require_compiled(const Loaded& loaded) {
  if (!has_errors(loaded.diagnostics)) return;
  std::string message = "a policy does not compile\n";
  Diagnostics errors = loaded.diagnostics;
  hide_secrets(errors);
  for (const Diagnostic& error : errors) message += render(error);
  throw std::runtime_error(std::string(trim(message)));
}

Layers compiled_layers(const std::vector<std::string>& folders, const Host& host) {
  Layers layers = load_layers(folders, host);
  for (const PolicyFile& file : layers.files) require_compiled(file.loaded);
  return layers;
}

Layers layers_with(const Proposal& proposal, const std::vector<std::string>& folders, const Host& host) {
  if (proposal.replaces) {
    Layers layers = compiled_layers(folders, HostWithProposal(proposal));
    const auto own = std::ranges::find(layers.stages, proposal.path, &Layers::Stage::untrusted);
    if (own != layers.stages.end()) layers.stages.erase(layers.stages.begin(), own);
    return layers;
  }
  Layers layers = compiled_layers(folders, host);
  constexpr unsigned kNearest = std::numeric_limits<unsigned>::max();
  for (Layers::Stage& stage : layers.stages) {
    require_compiled(load(stage.policy, {proposal.path, proposal.layer, kNearest, {}, proposal.text}, host));
    for (Policy::Part& part : stage.policy.parts) {
      if (part.nearness == kNearest) part.folder.clear();
    }
  }
  return layers;
}

}  // namespace

std::vector<LogEntry> RecordedCalls::read_line(std::string_view line) {
  std::vector<LogEntry> entries;
  if (!transcript_.agent()) {
    if (auto logged = parse_log_entry(line)) return {std::move(*logged)};
    if (line.starts_with("{\"version\":")) ++unreadable_;
  }
  try {
    if (const auto inner = script_ ? call_of_script(*script_, line) : std::nullopt) {
      return {entry_of(*inner, Agent::codex, script_->folder)};
    }
    for (TranscriptEntry& call : transcript_.read_line(line)) {
      const Agent agent = transcript_.agent().value_or(Agent::claude);
      if (call.kind != TranscriptEntry::Kind::tool_call || (agent != Agent::claude && agent != Agent::codex))
        continue;
      // A script that takes long is waited for by further calls.
      if (call.tool != "wait") script_.reset();
      if (agent == Agent::codex && call.tool == "exec") {
        script_ = std::move(call);
        continue;
      }
      const std::string workspace = call.folder;
      if (agent == Agent::codex) rename_codex_call(call);
      entries.push_back(entry_of(call, agent, workspace));
    }
  } catch (const InvalidJson&) {
    ++unreadable_;
  } catch (const UnreadablePayload&) {
    ++unreadable_;
  }
  return entries;
}

std::vector<std::string> transcript_folders(const Host& host) {
  std::vector<std::string> folders{agents::setup_of(Agent::claude).folder(host) + "/projects",
                                   agents::setup_of(Agent::codex).folder(host) + "/sessions"};
  std::erase_if(folders, [&](const std::string& folder) { return host.kind(folder) == FileKind::missing; });
  return folders;
}

void add_record_files(const std::string& path, const Host& host, std::vector<std::string>& files) {
  if (host.kind(resolve_links(path, host)) != FileKind::folder) return files.push_back(path);
  std::vector<FolderEntry> entries = host.list(path, std::numeric_limits<std::size_t>::max());
  std::ranges::sort(entries, {}, &FolderEntry::name);
  for (const FolderEntry& entry : entries) {
    const bool is_record = entry.kind == FileKind::file && entry.name.ends_with(kLogExtension);
    if (is_record || entry.kind == FileKind::folder)
      add_record_files(join_path(path, entry.name), host, files);
  }
}

Replayer::Past& Replayer::past_of(const LogEntry& entry) {
  const auto [found, is_new] = conversations_.try_emplace(entry.call.conversation);
  Past& past = found->second;
  if (is_new) past.first_folder = entry.call.workspace;
  past.last_used = calls_;
  return past;
}

Replayer::Folders Replayer::folders_of(const LogEntry& entry) {
  const std::string& project = entry.decision.project;
  return entry.call.policy_folders(project.empty() ? past_of(entry).first_folder : project);
}

Assessment Replayer::under_present(const LogEntry& entry, Detail detail) {
  const auto [found, is_new] = present_.try_emplace(folders_of(entry));
  if (is_new) found->second = compiled_layers(found->first, host_);
  return assess(entry.call, found->second, host_, past_of(entry).history, detail);
}

Assessment Replayer::under_proposal(const LogEntry& entry) {
  if (!proposal_) return under_present(entry);
  const auto [found, is_new] = proposed_.try_emplace(folders_of(entry));
  if (is_new) found->second = layers_with(*proposal_, found->first, host_);
  return assess(entry.call, found->second, host_, past_of(entry).history);
}

void Replayer::remember(const LogEntry& entry, const Assessment& assessment) {
  if (entry.decision.verdict != Decision::deny) past_of(entry).history.add(assessment.verdict.traces, host_);
  if (auto requests = requests_asked(assessment); !requests.empty() &&
                                                  entry.decision.policy == Decision::ask &&
                                                  entry.decision.verdict != Decision::deny) {
    past_of(entry).requests[entry.decision.id] = std::move(requests);
    // It used a one-off approval.
    if (entry.decision.verdict != Decision::ask) approve(entry.decision.id);
  }
  if (conversations_.size() > kMostConversations) {
    conversations_.erase(
        std::ranges::min_element(conversations_, {}, [](const auto& past) { return past.second.last_used; }));
  }
  if (present_.size() > kMostLayers) present_.clear();
  if (proposed_.size() > kMostLayers) proposed_.clear();
  if (++calls_ % kCallsPerHost == 0) host_ = {};
}

void Replayer::approve(const std::string& id) {
  for (auto& [conversation, past] : conversations_) {
    if (const auto asked = past.requests.extract(id)) past.history.add({.happened = asked.mapped()}, host_);
  }
}

ReplayChanges::ReplayChanges(const std::optional<Proposal>& proposal, std::size_t most_samples)
    : has_proposal_(proposal.has_value()),
      replayers_(std::clamp(std::thread::hardware_concurrency(), 1U, kMostLanes), Replayer(proposal)),
      most_samples_(most_samples) {}

void ReplayChanges::add(LogEntry entry, std::size_t bytes) {
  if (entry.is_cut) ++skipped;
  if (!entry.is_approval && (!entry.is_verdict() || entry.is_cut)) return;
  if (!entry.is_approval) ++judged;
  waiting_.push_back({std::move(entry)});
  waiting_bytes_ += bytes;
  if (waiting_bytes_ >= kBytesPerBatch) next_batch();
}

void ReplayChanges::finish() {
  while (!waiting_.empty() || !batch_.empty()) next_batch();
}

void ReplayChanges::next_batch() {
  for (std::future<void>& lane : std::exchange(lanes_, {})) lane.get();
  for (const Job& job : batch_) {
    if (job.changes_anyway) ++changed_anyway;
    if (job.after && !job.changes_anyway) note_change(job);
  }
  batch_ = std::exchange(waiting_, {});
  waiting_bytes_ = 0;
  for (std::size_t lane = 0; lane < replayers_.size() && !batch_.empty(); ++lane)
    lanes_.push_back(std::async(std::launch::async, &ReplayChanges::judge_batch, this, lane));
}

void ReplayChanges::judge_batch(std::size_t lane) {
  Replayer& replayer = replayers_[lane];
  for (Job& job : batch_) {
    const LogEntry& entry = job.entry;
    if (entry.is_approval) replayer.approve(entry.decision.id);
    if (entry.is_approval || std::hash<std::string>()(entry.call.conversation) % replayers_.size() != lane)
      continue;
    const Assessment now = replayer.under_proposal(entry);
    if (as_stop(now.decision) != as_stop(entry.decision.policy)) {
      job.after = as_stop(now.decision);
      job.rule = job.after == Decision::pass ? entry.decision.rule
                 : now.rule() != nullptr     ? label_of(*now.rule())
                                             : "";
      job.changes_anyway = has_proposal_ && replayer.under_present(entry).decision == now.decision;
    }
    replayer.remember(entry, now);
  }
}

void ReplayChanges::note_change(const Job& job) {
  constexpr std::size_t kLongestSample = 2'000;
  ++changed;
  const LogEntry& entry = job.entry;
  const Decision before = as_stop(entry.decision.policy), after = job.after.value_or(before);
  const std::string rule = job.rule.empty() ? "(no rule)" : job.rule;
  Group& group = groups_.try_emplace({rule, before, after}, Group{rule, before, after}).first->second;
  ++group.count;
  if (group.samples.size() >= most_samples_) return;
  std::string call = shorten(redact(summary_of(entry.call)), kLongestSample);
  if (std::ranges::find(group.samples, call, &Sample::call) == group.samples.end()) {
    group.samples.push_back({entry.time, redact(entry.call.folder), std::move(call)});
  }
}

std::vector<ReplayChanges::Group> ReplayChanges::groups() const {
  std::vector<Group> sorted;
  sorted.reserve(groups_.size());
  for (const auto& [key, group] : groups_) sorted.push_back(group);
  std::ranges::stable_sort(sorted, std::greater(), &Group::count);
  return sorted;
}

}  // namespace seatbelt
