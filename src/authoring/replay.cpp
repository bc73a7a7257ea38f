#include "authoring/replay.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <stdexcept>

#include "audit/redact.hpp"
#include "guard/reason.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

// These keep memory from growing with the log.
constexpr std::size_t kMostLayers = 128;
constexpr std::size_t kMostConversations = 256;
constexpr std::size_t kCallsPerHost = 5'000;

/// The real machine, with the proposal saved at its path.
class HostWithProposal : public SystemHost {
 public:
  explicit HostWithProposal(const Proposal& proposal) : proposal_(proposal) {}

  FileKind kind(const std::string& path) const override {
    return path == proposal_.path ? FileKind::file : SystemHost::kind(path);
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
  for (const Diagnostic& diagnostic : loaded.diagnostics) message += render(diagnostic);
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

Replayer::Past& Replayer::past_of(const LogEntry& entry) {
  const auto [found, is_new] = conversations_.try_emplace(entry.call.conversation);
  Past& past = found->second;
  if (is_new) past.first_folder = entry.call.workspace;
  past.last_used = calls_;
  return past;
}

Replayer::Folders Replayer::folders_of(const LogEntry& entry) {
  const std::string& project = entry.decision.project;
  return {project.empty() ? past_of(entry).first_folder : project, entry.call.workspace, entry.call.folder};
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
  if (conversations_.size() > kMostConversations) {
    conversations_.erase(
        std::ranges::min_element(conversations_, {}, [](const auto& past) { return past.second.last_used; }));
  }
  if (present_.size() > kMostLayers) present_.clear();
  if (proposed_.size() > kMostLayers) proposed_.clear();
  if (++calls_ % kCallsPerHost == 0) host_ = {};
}

void ReplayChanges::add(const LogEntry& entry) {
  if (entry.is_cut) ++skipped;
  if (entry.is_approval || entry.is_cut) return;
  ++judged;
  const Assessment now = replayer_.under_proposal(entry);
  if (as_stop(now.decision) != as_stop(entry.decision.policy)) {
    if (has_proposal_ && replayer_.under_present(entry).decision == now.decision) {
      ++changed_anyway;
    } else {
      note_change(entry, now);
    }
  }
  replayer_.remember(entry, now);
}

void ReplayChanges::note_change(const LogEntry& entry, const Assessment& now) {
  constexpr std::size_t kLongestSample = 2'000;
  ++changed;
  const Decision before = as_stop(entry.decision.policy);
  const Decision after = as_stop(now.decision);
  std::string rule = after == Decision::pass ? entry.decision.rule
                     : now.rule() != nullptr ? label_of(*now.rule())
                                             : "";
  if (rule.empty()) rule = "(no rule)";
  Group& group = groups_.try_emplace({rule, before, after}, Group{rule, before, after}).first->second;
  ++group.count;
  if (group.samples.size() >= most_samples_) return;
  std::string call = redact_start(summary_of(entry.call), kLongestSample);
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
