#include "guard/confinement.hpp"

#include "agents/doors.hpp"
#include "agents/install/door_settings.hpp"
#include "agents/install/setup.hpp"
#include "base/format.hpp"
#include "host/places.hpp"
#include "launcher/landlock.hpp"
#include "launcher/ticket.hpp"

namespace seatbelt {
namespace {

/// Empty if nothing stands in the way.
std::string obstacle_to_confining(Agent agent, bool has_door, const Host& host) {
  if (const auto fault = launcher::kernel_fault())
    return *fault + ". The user can put `set confine off` in their own policy.";
  // Of Codex's door, the hook's environment shows nothing.
  const bool is_set_up = has_door && (agent == Agent::claude || !agents::door_fault(agent, host));
  if (is_set_up) return {};
  return format_text("{} does not start its shell through seatbelt's door. For the user: {}",
                     agents::setup_of(agent).title, agents::door_advice(agent));
}

}  // namespace

bool is_redacting(const Layers& layers) { return layers.trusted().setting("redact") != "off"; }

bool is_confining(const Layers& layers) { return launcher::is_confining(layers.trusted(), layers.all()); }

bool needs_launcher(const Layers& layers) { return is_redacting(layers) || is_confining(layers); }

std::optional<launcher::Rights> rights_of(const Call& call, const Assessment& assessment,
                                          const Layers& layers, const Host& host, const History& history) {
  if (layers.stages.size() == 1)
    return launcher::rights_of(layers.trusted(), {call, assessment.analysis, host, history, layers.project},
                               assessment.verdict);
  // An untrusted policy's declarations and rules must widen nothing.
  const Layers trusted{.stages = {layers.stages.front()}, .project = layers.project};
  return rights_of(call, assess(call, trusted, host, history), trusted, host, history);
}

Admission issue_ticket(const Payload& payload, const Assessment& assessment, const Layers& layers,
                       const Host& host, const History& history, const std::string& first_folder) {
  const Call& call = payload.call;
  if (!agents::starts_shell(call) || !needs_launcher(layers)) return {};
  const bool has_door = agents::is_door_in_place(call.agent, host), confines = is_confining(layers);
  Admission admission{.fault = confines ? obstacle_to_confining(call.agent, has_door, host) : ""};
  if (has_door) {
    launcher::Ticket ticket{.redacts = is_redacting(layers),
                            .folders = call.policy_folders(first_folder),
                            .has_several_commands = assessment.analysis.commands.size() > 1};
    if (confines && admission.fault.empty())
      ticket.rights = rights_of(call, assessment, layers, host, history);
    admission.has_ticket = launcher::TicketFile(agents::ticket_name(payload, host), host).issue(ticket);
    if (!admission.has_ticket && ticket.rights)
      admission.fault = "its ticket cannot be stored in " + printable(state_folder(host)) + ".";
  }
  if (!admission.fault.empty())
    admission.fault.insert(0, "`set confine on` is in force, but this call would run unconfined: ");
  return admission;
}

void withdraw_ticket(const Payload& payload, const Host& host) {
  launcher::TicketFile(agents::ticket_name(payload, host), host).withdraw();
}

Passage collect_ticket(const Payload& payload, const Host& host) {
  const Call& call = payload.call;
  if (!agents::starts_shell(call) || !agents::is_door_in_place(call.agent, host)) return {};
  const launcher::TicketFile ticket(agents::ticket_name(payload, host), host);
  auto receipt = ticket.receipt();
  if (!receipt && agents::runs_in_background(call)) return {};
  ticket.withdraw();
  if (receipt) return {.redacted = std::move(*receipt)};
  return {.is_missed = !agents::ran_read_only(call, host)};
}

}  // namespace seatbelt
