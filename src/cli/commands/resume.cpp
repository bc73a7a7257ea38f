#include <string>

#include "cli/subcommand.hpp"
#include "guard/conversation.hpp"
#include "host/descriptor.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

int run(const Arguments& arguments) {
  const SystemHost host;
  const auto code = arguments.value("CODE");
  bool found = false;
  for (const std::string& folder : conversation_folders(host)) {
    Conversation conversation(folder, host);
    const Pause pause = conversation.record().escalation.pause;
    if (pause == Pause::none || (code && conversation.code() != lower(trim(*code)))) continue;
    if (!conversation.update(&Record::resume)) throw_system_error("write to", folder);
    const std::string& place = conversation.record().first_folder;
    print_out("Resumed " + conversation.code() + (place.empty() ? "" : " in " + printable(place)) +
              ", which was paused after " + std::string(describe(pause)) + ".\n");
    found = true;
  }
  if (found) return 0;
  print_error(code ? "No paused conversation has the code " + printable(*code) + ".\n"
                   : "No conversation is paused.\n");
  return code ? 1 : 0;
}

}  // namespace

Subcommand resume_subcommand() {
  return {.name = "resume",
          .summary = "Let a conversation go on that was paused after repeated denials",
          .description =
              "In a paused conversation every call that is not read-only asks. This ends the pause and "
              "starts the count of denials afresh. Exits 1 if no paused conversation has the code.",
          .parameters = {{"CODE", "The code in the refusal; by default, every paused conversation"}},
          .run = run};
}

}  // namespace seatbelt
