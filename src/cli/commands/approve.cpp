#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "cli/confirm.hpp"
#include "cli/layout.hpp"
#include "cli/subcommand.hpp"
#include "guard/approvals.hpp"
#include "guard/logbook.hpp"
#include "host/descriptor.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

int run(const Arguments& arguments) {
  const SystemHost host;
  const Approvals approvals(host, std::time(nullptr));
  const std::vector<ApprovalRequest> waiting = approvals.waiting();
  const auto code = arguments.value("CODE");
  const auto chosen =
      code ? std::ranges::find(waiting, lower(trim(*code)), &ApprovalRequest::code) : waiting.begin();
  if (chosen == waiting.end()) {
    print_error(code ? "No call is waiting with the code " + printable(*code) +
                           ". It may have expired or been approved.\n"
                     : "No call is waiting for approval.\n");
    return 1;
  }
  print_out("In " + printable(chosen->folder) + ", " + printable(chosen->agent) + " wants to run:\n\n" +
            indented(chosen->call, "    ") + "\n" + indented(chosen->reason, "") + "\n");
  if (!confirm("Let it through once?", arguments)) return 1;
  approvals.grant(*chosen);
  log_consent(chosen->entry, host);
  print_out("Approved " + printable(chosen->code) +
            ": the agent may repeat this call once, within ten minutes.\n");
  return 0;
}

}  // namespace

Subcommand approve_subcommand() {
  return {
      .name = "approve",
      .summary = "Let one refused call through, for an agent that cannot ask",
      .description =
          "Shows the call, then lets exactly that call, in that folder, through once within ten minutes. "
          "It lifts asks, never denials. Exits 1 if no such call is waiting or you decline.",
      .parameters = {{"CODE", "The code in the refusal; by default, the latest refusal"}, yes_parameter()},
      .run = run};
}

}  // namespace seatbelt
