#include "guard/shared_answer.hpp"

#include <unistd.h>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "guard/storage.hpp"
#include "host/places.hpp"

namespace seatbelt {
namespace {

/// The lines after it are the call's digest, the decision, whether it halts, the reason, and each entry that
/// has had them.
constexpr std::string_view kHeader = "seatbelt-answer 1";
constexpr std::size_t kFirstEntry = 5;

std::string folder_of_answers(const Host& host) { return state_folder(host) + "/answers"; }

/// Copilot CLI sends no id, and gives an entry of Claude Code's that agent's name for the tool.
std::string digest_of(const Payload& payload) {
  const Call& call = payload.call;
  const bool is_renamed = call.is_core && !payload.claude_style && !call.tool_aliases.empty();
  return sha256(
      join(std::vector{call.conversation, call.folder, is_renamed ? call.tool_aliases.front() : call.tool,
                       call.command() != nullptr ? *call.command() : call.input.compact()},
           {"\0", 1}));
}

std::string entry_line(const Payload& payload) { return "\n" + escape_line(payload.entry); }

}  // namespace

SharedAnswer::SharedAnswer(const Payload& payload, const Host& host) : payload_(payload) {
  const std::string folder = folder_of_answers(host);
  if (payload.entry.empty() && payload.call.agent != Agent::cursor && host.kind(folder) == FileKind::missing)
    return;
  digest_ = digest_of(payload);
  // Only an id stays the same if the command changes folder, or another hook rewrites it.
  path_ = join_path(folder,
                    payload.call_id.empty() ? digest_ : sha256(payload.call.conversation + payload.call_id));
  // The holder has a deadline of its own, which is later if it asks the classifier.
  const unsigned deadline = alarm(0);
  file_.emplace(path_, SharedFile::Access::change);
  alarm(deadline);
}

std::optional<Answer> SharedAnswer::take(std::time_t now) const {
  const std::string text = file_ ? file_->read().value_or("") : "";
  if (text.empty() || now - time_written(path_) > kMinute) return std::nullopt;
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() <= kFirstEntry || lines[0] != kHeader || lines[1] != digest_) return std::nullopt;
  // Cursor also runs the user's entry for Claude Code, and nothing but the call's id tells that from a
  // repeat.
  const bool is_same_call =
      (payload_.call.agent == Agent::cursor && !payload_.call_id.empty()) ||
      std::find(lines.begin() + kFirstEntry, lines.end(), escape_line(payload_.entry)) == lines.end();
  const auto decision = kDecisions.find(lines[2]);
  if (!is_same_call || !decision || !file_->append(entry_line(payload_))) return std::nullopt;
  return Answer{*decision, percent_decode(lines[4]), lines[3] == "true"};
}

void SharedAnswer::give(const Answer& answer) const {
  if (!file_) return;
  file_->overwrite(format_text("{}\n{}\n{}\n{}\n{}{}", kHeader, digest_, name_of(answer.decision),
                               answer.halts, escape_line(answer.reason), entry_line(payload_)));
}

bool SharedAnswer::end() const {
  if (!file_ || !*file_) return true;
  // Those that wait for the file have it open, and must find it empty.
  const bool is_first = file_->size() > 0 && file_->overwrite("");
  unlink(path_.c_str());
  return is_first;
}

void expire_answers(const Host& host, std::time_t now) {
  remove_files_before(now - kDay, folder_of_answers(host), host);
}

}  // namespace seatbelt
