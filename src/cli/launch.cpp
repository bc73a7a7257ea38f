// The launcher as a process. Whatever has no ticket is started as it is.
#include "cli/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "agents/doors.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "guard/layers.hpp"
#include "guard/output.hpp"
#include "guard/policy_cache.hpp"
#include "host/system_host.hpp"
#include "launcher/landlock.hpp"
#include "launcher/relay.hpp"
#include "launcher/ticket.hpp"
#include "secrets/stream_filter.hpp"

namespace seatbelt {
namespace {

constexpr int kCannotRun = 126;

constexpr std::string_view kNote =
    "\nseatbelt: This command ran confined, which is the likely cause of its permission error. It may write "
    "only in the project, in temporary folders and in caches, and cannot read secrets outside the project. "
    "Do "
    "not work around that. If it needs another path, ask the user to add `allow write \"PATH\"` or `allow "
    "read "
    "\"PATH\"` to ~/.config/seatbelt/policy.seatbelt. A step such as `mkdir` or `rm` outside the project may "
    "need a call of its own.\n";

/// As the C library, Node and Java put it.
bool tells_of_refusal(std::string_view output) {
  return std::ranges::any_of(std::array<std::string_view, 3>{"ermission denied", "EACCES", "AccessDenied"},
                             [&](std::string_view words) {
                               return memmem(output.data(), output.size(), words.data(), words.size()) !=
                                      nullptr;
                             });
}

/// The filters of one command, by the policies and the values that the hook after a call would use.
class Redactor {
 public:
  explicit Redactor(const launcher::Ticket& ticket)
      : layers_(cached_layers(ticket.folders, host_)),
        values_(add_known_values({.folder = ticket.folders.back()}, layers_, host_, detector_)) {}

  std::string_view filter(int stream, std::string_view piece) {
    StreamFilter& filter = filters_.try_emplace(stream, detector_, values_).first->second;
    return piece.empty() ? filter.flush() : filter.pass(piece);
  }
  std::set<std::string_view> kinds() const {
    std::set<std::string_view> all;
    for (const auto& [stream, filter] : filters_) all.insert(filter.kinds().begin(), filter.kinds().end());
    return all;
  }

 private:
  const SystemHost host_;
  const Layers layers_;
  Detector detector_{layers_.all()};
  const std::vector<SecretValue> values_;
  std::map<int, StreamFilter> filters_;
};

struct Found {
  launcher::TicketFile file;
  launcher::Ticket ticket;
};

std::optional<Found> find_ticket(Agent agent, std::string_view script, const Host& host) {
  try {
    for (std::string& name : agents::ticket_names(agent, script, host)) {
      const launcher::TicketFile file(std::move(name), host);
      if (auto ticket = file.read(); ticket && !ticket->folders.empty())
        return Found{file, std::move(*ticket)};
    }
  } catch (const std::exception&) {
    // Without a home there is no ticket, and the hook after the call notices that.
  }
  return std::nullopt;
}

[[noreturn]] void launch(Agent agent, std::string_view script, std::vector<std::string> shell,
                         const Host& host) {
  auto found = find_ticket(agent, script, host);
  if (!found) launcher::become(shell);
  launcher::Ticket& ticket = found->ticket;
  // Made at the first output, so that a silent command does not pay for it.
  std::optional<Redactor> redactor;
  bool was_refused = false;
  launcher::Relay relay{.arguments = std::move(shell)};
  relay.on_start = [&] { found->file.leave_receipt(); };
  relay.filter = [&](int stream, std::string_view piece) {
    if (piece.empty() && !redactor) return piece;
    was_refused = was_refused || (ticket.rights && !piece.empty() && tells_of_refusal(piece));
    if (ticket.redacts && !redactor) redactor.emplace(ticket);
    return redactor ? redactor->filter(stream, piece) : piece;
  };
  relay.on_end = [&](bool has_failed) {
    if (redactor && !redactor->kinds().empty()) found->file.leave_receipt(redactor->kinds());
    return std::string(was_refused && (has_failed || ticket.has_several_commands) ? kNote : "");
  };
  if (ticket.rights) {
    if (!ticket.rights->temp.empty()) {
      const std::string& temp = ticket.rights->temp.front();
      setenv("TMPDIR", temp.c_str(), 1);
      setenv("TMPPREFIX", (temp + "/zsh").c_str(), 0);
      // Without this file, Claude Code takes every command for a failure.
      if (const std::string file = agents::claude_folder_file(script);
          agent == Agent::claude && !file.empty() && !is_within(file, temp)) {
        ticket.rights->new_files.push_back(file);
        ticket.rights->whole.push_back(file);
      }
    }
    relay.ruleset = launcher::make_ruleset(*ticket.rights);
  }
  launcher::run(relay);
}

/// Claude Code starts its hooks through the prefix too. Ours needs no shell and no second process.
bool is_own_hook(const char* link, std::string_view script, const Host& host) {
  const auto words = script.ends_with(" hook") ? plain_words(script, Dollars::refused) : std::nullopt;
  return words && words->size() == 2 && host.link_target(link) == words->front();
}

}  // namespace

std::optional<int> run_launcher(int count, const char* const* arguments) {
  if (count < 2) return std::nullopt;
  const bool is_prefix = count == 2 && base_name(arguments[0]) == agents::kPrefixLink;
  const std::string_view verb = arguments[1];
  const auto agent = count >= 4 ? kAgents.find(arguments[2]) : std::nullopt;
  try {
    const SystemHost host;
    if (is_prefix) {
      if (is_own_hook(arguments[0], verb, host)) return run_hook();
      launch(Agent::claude, verb, agents::claude_shell(arguments[1], host), host);
    }
    if (agent && verb == "has-ticket") return find_ticket(*agent, arguments[3], host) ? 0 : 1;
    if (agent && verb == "launch" && count > 4)
      launch(*agent, arguments[3], {arguments + 4, arguments + count}, host);
  } catch (const std::exception& error) {
    print_error(std::string("seatbelt: ") + error.what() + "\n");
    return kCannotRun;
  }
  return std::nullopt;
}

}  // namespace seatbelt
