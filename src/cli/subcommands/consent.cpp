// `trust`, `approve` and `resume`: what only the user may agree to.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <stdexcept>
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "guard/approvals.hpp"
#include "guard/conversation.hpp"
#include "guard/layers.hpp"
#include "guard/pipeline.hpp"
#include "host/files.hpp"
#include "host/host.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"

namespace seatbelt {
namespace {

/// The policies that PATH names, spelled as `load_layers` spells them. A folder names those of its
/// project that apply in it, or else the nearest one above.
std::vector<std::string> named_policies(const std::string& path, const Host& host) {
  const std::string real = resolve_links(path, host);
  if (host.kind(real) != FileKind::folder) {
    if (const auto policy = as_policy_path(path, host); policy && !is_within(path, kAdministratorFolder))
      return {*policy};
    throw std::runtime_error(printable(path) + " is neither a folder nor a file named .seatbelt");
  }
  std::vector<std::string> policies = project_policies({real}, host);
  if (policies.empty()) throw std::runtime_error("there is no .seatbelt file in or above " + printable(path));
  const std::string project = project_of(real, host);
  const auto in_project = [&](const std::string& policy) { return is_within(policy, project); };
  return {std::find_if(policies.begin(), policies.end() - 1, in_project), policies.end()};
}

/// What the hook has loaded by the time that it comes to this file.
Policy policy_before(const std::string& path, const Host& host) {
  const Layers layers = load_layers({std::string(parent_path(path))}, host);
  Policy policy = layers.all();
  const auto file = std::ranges::find(layers.files, path, &PolicyFile::path);
  if (file != layers.files.end()) drop_from(policy, file->layer, file->nearness);
  return policy;
}

std::string summary_of(const std::string& path, const std::vector<Loosening>& found) {
  std::string text;
  for (const Loosening& loosening : found) {
    const Source& source = *loosening.source;
    const std::string place = printable(source.url.empty() ? source.path : source.url) + ":" +
                              std::to_string(source.line_of(loosening.span.begin));
    text += "  " + place + ": " + std::string(loosening.how) + "\n" +
            indented_source(loosening.span.of(source.text), "      ");
  }
  return printable(path) +
         (text.empty() ? " only tightens, so trust changes no verdict.\n" : " can loosen these:\n" + text);
}

bool trust(const std::string& path, const CommandLine& arguments, const Host& host) {
  const Policy outer = policy_before(path, host);
  Policy policy = outer;
  const Loaded loaded = load(policy, {.path = path}, host);
  if (has_errors(loaded.diagnostics)) {
    Diagnostics errors = loaded.diagnostics;
    hide_secrets(errors);
    for (const Diagnostic& error : errors) print_error(render(error));
    print_error(printable(path) + " does not compile, so it was not trusted.\n");
    return false;
  }
  const std::string pin = pin_text(loaded, outer);
  if (read_pin(path, host) == pin) {
    print_out(printable(path) + " is trusted already.\n");
    return true;
  }
  print_out(summary_of(path, loosenings(loaded, outer)));
  if (!confirm("Trust it?", arguments)) return false;
  replace_file(pin_path(path, host), pin, kPrivateFile);
  print_out("Trusted " + printable(path) + " until it changes in a way that could loosen more.\n");
  return true;
}

void revoke(const std::string& path, const Host& host) {
  std::vector<std::string> policies = twins_of(path, host);
  std::erase_if(policies, [&](const std::string& twin) { return !are_twins(twin, path, host); });
  policies.push_back(path);
  bool was_pinned = false;
  for (const std::string& policy : policies) {
    const bool is_removed = unlink(pin_path(policy, host).c_str()) == 0;
    if (!is_removed && errno != ENOENT) throw_system_error("remove", pin_path(policy, host));
    was_pinned = was_pinned || is_removed;
  }
  print_out(printable(path) + (was_pinned ? " is no longer trusted.\n" : " was not trusted.\n"));
}

int run_trust(const CommandLine& arguments) {
  const SystemHost host;
  for (const std::string& path : named_policies(absolute_path(arguments.value("PATH").value_or(".")), host)) {
    if (arguments.has("--revoke")) {
      revoke(path, host);
    } else if (!trust(path, arguments, host)) {
      return 1;
    }
  }
  return 0;
}

int run_approve(const CommandLine& arguments) {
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

int run_resume(const CommandLine& arguments) {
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

Subcommand trust_subcommand() {
  return {.name = "trust",
          .summary = "Let a project's policy loosen verdicts as well as tighten them",
          .description =
              "Shows what the policy would loosen, then pins it with the files that it uses, for all of the "
              "repository's worktrees. "
              "Comments, layout and added restrictions keep the trust, and a change that could loosen more "
              "ends it. Exits 1 if the policy does not compile or you decline.",
          .parameters = {{"PATH", "A .seatbelt file or a project's folder; by default, the working folder"},
                         {"--revoke", "Take the trust back"},
                         yes_parameter()},
          .run = run_trust};
}

Subcommand approve_subcommand() {
  return {
      .name = "approve",
      .summary = "Let one refused call through, for an agent that cannot ask",
      .description =
          "Shows the call, then lets exactly that call, in that folder, through once within ten minutes. "
          "It lifts asks, never denials. Exits 1 if no such call is waiting or you decline.",
      .parameters = {{"CODE", "The code in the refusal; by default, the latest refusal"}, yes_parameter()},
      .run = run_approve};
}

Subcommand resume_subcommand() {
  return {.name = "resume",
          .summary = "Let a conversation go on that was paused after repeated denials",
          .description =
              "In a paused conversation every call that is not read-only asks. This ends the pause and "
              "starts the count of denials afresh. Exits 1 if no paused conversation has the code.",
          .parameters = {{"CODE", "The code in the refusal; by default, every paused conversation"}},
          .run = run_resume};
}

}  // namespace seatbelt
