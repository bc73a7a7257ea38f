#include "guard/conversation.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "host/places.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using Access = SharedFile::Access;

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
constexpr std::string_view kRecordName = "record";
constexpr std::string_view kMadeName = "made";
constexpr std::string_view kMarksPrefix = "marks-";

std::string top_folder(const Host& host) { return state_folder(host) + "/conversations"; }

}  // namespace

std::string conversation_folder(const Call& call, const Host& host) {
  constexpr std::size_t kNameLength = 24;
  const std::string& id = call.conversation.empty() ? call.workspace : call.conversation;
  return join_path(top_folder(host),
                   sha256(std::string(name_of(call.agent)) + " " + id).substr(0, kNameLength));
}

std::vector<std::string> conversation_folders(const Host& host) {
  const std::string top = top_folder(host);
  std::vector<std::string> folders;
  for (const FolderEntry& entry : host.list(top, kAll)) {
    if (entry.kind == FileKind::folder) folders.push_back(join_path(top, entry.name));
  }
  return folders;
}

void expire_conversations(const Host& host, std::time_t now) {
  const std::string stamp = top_folder(host) + "/swept";
  if (now - time_written(stamp) < kDay || !SharedFile(stamp, Access::change).overwrite("seatbelt-sweep 1\n"))
    return;
  for (const std::string& folder : conversation_folders(host)) {
    const std::time_t used = std::max(time_written(folder), time_written(join_path(folder, kRecordName)));
    if (now - used < kConversationLifetime) continue;
    for (const FolderEntry& entry : host.list(folder, kAll)) unlink(join_path(folder, entry.name).c_str());
    rmdir(folder.c_str());
  }
}

Conversation::Conversation(std::string folder, const Host& host) : folder_(std::move(folder)), host_(host) {
  const std::string path = join_path(folder_, kRecordName);
  const SharedFile file(path, Access::peek);
  if (!file) return;
  const auto text = file.read();
  auto record = text ? decode_record(*text) : std::nullopt;
  record_ = record ? std::move(*record) : read_record(SharedFile(path, Access::read));
}

std::string Conversation::code() const {
  constexpr std::size_t kLength = 6;
  return std::string(base_name(folder_).substr(0, kLength));
}

Record Conversation::read_record(const SharedFile& file) const {
  const auto text = file.read();
  if (auto record = text ? decode_record(*text) : std::nullopt) return std::move(*record);
  Record salvaged{.escalation = {.pause = Pause::damage}};
  for (const FolderEntry& entry : host_.list(folder_, kAll)) {
    if (entry.name.starts_with(kMarksPrefix))
      salvaged.marked.insert(parse_unsigned(entry.name.substr(kMarksPrefix.size())));
  }
  return salvaged;
}

bool Conversation::update(const std::function<void(Record&)>& change) {
  const SharedFile file(join_path(folder_, kRecordName), Access::change);
  if (file && file.size() > 0) record_ = read_record(file);
  change(record_);
  return file && file.overwrite(encode(record_));
}

bool Conversation::remember(const Traces& traces) {
  if (!traces.made.empty()) append_made(join_path(folder_, kMadeName), traces.made);

  std::map<Label, Marks> fresh;
  // A path may be stored twice, which is cheaper than reading the file to find out.
  for (const Traces::Mark& mark : traces.marks) fresh[mark.from].add(mark.path, host_);
  bool is_stored = true;
  std::vector<Label> marked;
  for (const auto& [label, paths] : fresh) {
    const bool is_appended = append_marks(marks_file(label), paths);
    if (is_appended && !record_.marked.contains(label)) marked.push_back(label);
    is_stored = is_stored && is_appended;
    marks_.erase(label);
  }
  const auto is_known = [&](Label label) { return happened(label); };
  if (marked.empty() && std::ranges::all_of(traces.happened, is_known)) return is_stored;
  const auto add_labels = [&](Record& record) {
    record.happened.insert(traces.happened.begin(), traces.happened.end());
    record.marked.insert(marked.begin(), marked.end());
  };
  return update(add_labels) && is_stored;
}

void Conversation::pause_if_damaged() {
  if (damaged_.empty()) return;
  update([&](Record& record) {
    record.escalation.pause = Pause::damage;
    for (const Label label : std::exchange(damaged_, {})) {
      record.marked.erase(label);
      unlink(marks_file(label).c_str());
    }
  });
}

std::string Conversation::marks_file(Label label) const {
  return join_path(folder_, kMarksPrefix) + std::to_string(label);
}

StoredPaths& Conversation::marks(Label label) const {
  const auto [entry, is_new] = marks_.try_emplace(label);
  if (is_new && record_.marked.contains(label)) {
    auto paths = StoredPaths::read(marks_file(label));
    if (paths) entry->second = std::move(*paths);
    if (!paths) damaged_.insert(label);
  }
  return entry->second;
}

bool Conversation::holds(std::string_view path, Label from) const {
  return record_.marked.contains(from) &&
         marks(from).around(path).holds(path, [&]() -> const PathSet& { return made_around(path); });
}

const PathSet& Conversation::made_around(std::string_view path) const {
  if (!made_) made_ = StoredPaths::read(join_path(folder_, kMadeName)).value_or(StoredPaths());
  return made_->around(path).trees;
}

}  // namespace seatbelt
