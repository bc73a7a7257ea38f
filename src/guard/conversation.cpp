#include "guard/conversation.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/places.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kHeader = "seatbelt-conversation 1\n";
constexpr std::string_view kChecksum = "\nend ";

template <class... Numbers>
void add_line(std::string& text, std::string_view key, Numbers... numbers) {
  text += key;
  ((text += " " + std::to_string(numbers)), ...);
  text += '\n';
}

void read_line(std::string_view line, Record& record) {
  const std::vector<std::string_view> words = split(line, ' ');
  if (words.size() < 2) return;
  const std::string_view key = words[0];
  const auto digest = [&] { return parse_unsigned(words[1]); };
  const auto number = [&](std::size_t at) {
    return at < words.size() ? parse_integer(words[at]).value_or(0) : 0;
  };
  Escalation& escalation = record.escalation;
  if (key == "folder") record.first_folder = percent_decode(line.substr(key.size() + 1));
  if (key == "used") record.used = number(1);
  if (key == "happened") record.happened.insert(digest());
  if (key == "marked") record.marked.insert(digest());
  if (key == "row") escalation.row = number(1);
  if (key == "total") escalation.total = number(1);
  if (key == "secrets") escalation.secrets_time = number(1);
  if (key == "attempt") escalation.attempts.push_back({digest(), number(2), number(3)});
  if (key == "pause") escalation.pause = std::min(static_cast<Pause>(number(1)), Pause::damage);
  if (key == "question" && words.size() > 2) {
    record.questions.push_back({std::string(words[1]), std::string(words[2]), number(3) != 0});
  }
  if (key == "request" && !record.questions.empty()) record.questions.back().requests.push_back(digest());
}

using Access = SharedFile::Access;

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
constexpr std::string_view kRecordName = "record";
constexpr std::string_view kMadeName = "made";
constexpr std::string_view kMarksPrefix = "marks-";

std::string top_folder(const Host& host) { return state_folder(host) + "/conversations"; }

}  // namespace

void Record::resume() {
  escalation = {};
  for (Question& question : questions) question.resumes = false;
}

void Record::approve(const Question& question) {
  happened.insert(question.requests.begin(), question.requests.end());
  escalation.row = 0;
  if (question.resumes) resume();
}

std::string encode(const Record& record) {
  std::string text(kHeader);
  add_line(text, "folder " + escape_line(record.first_folder));
  add_line(text, "used", record.used);
  for (const Label label : record.happened) add_line(text, "happened", label);
  for (const Label label : record.marked) add_line(text, "marked", label);
  const Escalation& escalation = record.escalation;
  add_line(text, "row", escalation.row);
  add_line(text, "total", escalation.total);
  add_line(text, "secrets", escalation.secrets_time);
  add_line(text, "pause", static_cast<int>(escalation.pause));
  for (const Escalation::Attempt& attempt : escalation.attempts)
    add_line(text, "attempt", attempt.target, attempt.row, attempt.calls_since);
  for (const Record::Question& question : record.questions) {
    add_line(text, "question " + question.id + " " + question.entry, question.resumes ? 1 : 0);
    for (const Label request : question.requests) add_line(text, "request", request);
  }
  text.pop_back();
  const std::uint64_t checksum = quick_hash(text);
  return text.append(kChecksum).append(std::to_string(checksum)).append("\n");
}

std::optional<Record> decode_record(std::string_view text) {
  Record record;
  if (text.empty()) return record;
  const std::size_t end = text.find(kChecksum);
  if (!text.starts_with(kHeader) || end == text.npos) return std::nullopt;
  const std::string_view body = text.substr(0, end);
  if (parse_unsigned(text.substr(end + kChecksum.size())) != quick_hash(body)) return std::nullopt;
  for (const std::string_view line : split(body, '\n')) read_line(line, record);
  return record;
}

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

bool expire_conversations(const Host& host, std::time_t now) {
  const std::string stamp = top_folder(host) + "/swept";
  if (now - time_written(stamp) < kDay || !SharedFile(stamp, Access::change).overwrite("seatbelt-sweep 1\n"))
    return false;
  for (const std::string& folder : conversation_folders(host)) {
    const std::time_t used = std::max(time_written(folder), time_written(join_path(folder, kRecordName)));
    if (now - used < kConversationLifetime) continue;
    for (const FolderEntry& entry : host.list(folder, kAll)) unlink(join_path(folder, entry.name).c_str());
    rmdir(folder.c_str());
  }
  return true;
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
  journal_.note_start(traces);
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
         marks(from).around(path).holds(
             path, [&]() -> const PathSet& { return made_around(path); },
             [&](std::string_view folder) { return journal_.was_unpacked(path, folder); });
}

const PathSet& Conversation::made_around(std::string_view path) const {
  if (!made_) made_ = StoredPaths::read(join_path(folder_, kMadeName)).value_or(StoredPaths());
  return made_->around(path).trees;
}

}  // namespace seatbelt
