#include "launcher/ticket.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <utility>

#include "base/cursor.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/places.hpp"
#include "host/shared_file.hpp"

namespace seatbelt::launcher {
namespace {

using Access = SharedFile::Access;

/// The number of calls follows on a line, and then fields of the form `key value`, each ended by a NUL.
constexpr std::string_view kHeader = "seatbelt-ticket 1\n";
constexpr std::string_view kReceiptHeader = "seatbelt-receipt-1";
/// A question may wait long for its answer.
constexpr std::time_t kLifetime = 7 * kDay;

constexpr std::array<std::pair<std::string_view, Paths Rights::*>, 8> kLists{
    {{"whole", &Rights::whole},
     {"carved", &Rights::carved},
     {"sealed", &Rights::sealed},
     {"hidden", &Rights::hidden},
     {"readable", &Rights::readable},
     {"new-folder", &Rights::new_folders},
     {"new-file", &Rights::new_files},
     {"temp", &Rights::temp}}};

std::string folder_of_tickets(const Host& host) { return state_folder(host) + "/tickets"; }

std::string fields_of(const Ticket& ticket) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value = {}) {
    text.append(key).append(" ").append(value) += '\0';
  };
  if (ticket.redacts) add("redacts");
  if (ticket.has_several_commands) add("several");
  for (const std::string& folder : ticket.folders) add("folder", folder);
  if (!ticket.rights) return text;
  add("confined");
  for (const auto& [key, list] : kLists) {
    for (const std::string& path : *ticket.rights.*list) add(key, path);
  }
  return text;
}

/// A stored ticket. No calls stand for none at all.
struct Stored {
  std::uint64_t calls = 0;
  std::string fields;

  static Stored in(const SharedFile& file) {
    const std::string text = file ? file.read().value_or("") : "";
    Cursor cursor{text};
    if (!cursor.skip(kHeader)) return {};
    const std::uint64_t calls = parse_unsigned(cursor.take_through("\n"));
    return {calls, std::string(cursor.rest)};
  }
  std::string text() const { return std::string(kHeader) + std::to_string(calls) + '\n' + fields; }
};

std::string missed_path(Agent agent, const Host& host) {
  return (folder_of_tickets(host) + "/missed-").append(name_of(agent));
}

}  // namespace

TicketFile::TicketFile(std::string name, const Host& host)
    : name_(std::move(name)), path_(join_path(folder_of_tickets(host), name_)), host_(host) {}

bool TicketFile::issue(const Ticket& ticket) const {
  const SharedFile file(path_, Access::change);
  const std::uint64_t others = Stored::in(file).calls;
  // The last of the others may have removed the file while this process waited for it.
  if (others > 0 && time_written(path_) == 0) return issue(ticket);
  return file && file.overwrite(Stored{others + 1, fields_of(ticket)}.text());
}

std::optional<Ticket> TicketFile::read() const {
  const Stored stored = Stored::in(SharedFile(path_, Access::read));
  if (stored.calls == 0) return std::nullopt;
  Ticket ticket;
  for (const std::string_view field : split(stored.fields, '\0')) {
    Cursor value{field};
    const std::string_view key = value.take_through(" ");
    if (key == "redacts") ticket.redacts = true;
    if (key == "several") ticket.has_several_commands = true;
    if (key == "folder") ticket.folders.emplace_back(value.rest);
    if (key == "confined") ticket.rights.emplace();
    for (const auto& [name, list] : kLists) {
      if (key == name && ticket.rights) (*ticket.rights.*list).emplace_back(value.rest);
    }
  }
  return ticket;
}

void TicketFile::withdraw() const {
  const SharedFile file(path_, Access::change);
  if (Stored stored = Stored::in(file); stored.calls-- > 1) {
    file.overwrite(stored.text());
    return;
  }
  for (const std::string& path : receipt_paths()) {
    if (unlink(path.c_str()) == 0) break;
  }
  unlink(path_.c_str());
}

/// In an agent's sandbox only a temporary folder can be written, and in Claude Code's only its own.
std::vector<std::string> TicketFile::receipt_paths() const {
  std::vector<std::string> paths{path_ + ".receipt"};
  for (const std::string& temp : {host_.variable("CLAUDE_CODE_TMPDIR").value_or(""),
                                  host_.variable("TMPDIR").value_or(""), std::string("/tmp")}) {
    if (!temp.starts_with('/')) continue;
    for (const std::string& folder : {temp, temp + "/claude-" + std::to_string(getuid())})
      paths.push_back(folder + "/seatbelt-receipt-" + name_);
  }
  return paths;
}

void TicketFile::leave_receipt(const std::set<std::string_view>& kinds) const {
  const std::string text = std::string(kReceiptHeader) + ' ' + join(kinds, " ") + '\n';
  for (const std::string& path : receipt_paths()) {
    const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    if (!file) continue;
    write_all(file.get(), text);
    return;
  }
}

std::optional<std::vector<std::string>> TicketFile::receipt() const {
  for (const std::string& path : receipt_paths()) {
    const SharedFile file(path, Access::peek);
    if (!file) continue;
    // A line for each time that one was left.
    const std::string text = file.read().value_or("");
    const std::vector<std::string_view> lines = split_words(text, "\n");
    const std::vector<std::string_view> words = split_words(lines.empty() ? "" : lines.back());
    if (words.empty() || words[0] != kReceiptHeader) return std::vector<std::string>();
    return std::vector<std::string>(words.begin() + 1, words.end());
  }
  return std::nullopt;
}

void expire_tickets(const Host& host, std::time_t now) {
  remove_files_before(now - kLifetime, folder_of_tickets(host), host);
}

void note_missed_door(Agent agent, const Host& host) {
  SharedFile(missed_path(agent, host), Access::change).overwrite("seatbelt-missed-door 1\n");
}

std::time_t last_missed_door(Agent agent, const Host& host) {
  const std::time_t time = time_written(missed_path(agent, host));
  return std::time(nullptr) - time > kLifetime ? 0 : time;
}

}  // namespace seatbelt::launcher
