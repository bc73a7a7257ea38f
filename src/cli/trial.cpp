#include "cli/trial.hpp"

#include <unistd.h>

#include <stdexcept>

#include <utility>
#include "agents/json.hpp"
#include "agents/protocol.hpp"
#include "cli/verdict_json.hpp"
#include "cli/verdict_text.hpp"
#include "effect/limits.hpp"
#include "guard/reason.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/links.hpp"
#include "host/system_host.hpp"
#include "text/enum_names.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

std::string operand_text(const Arguments& arguments) {
  const std::string operand = arguments.value("COMMAND").value_or("");
  auto text = operand == "-" ? read_all(STDIN_FILENO, kMaxPayloadBytes) : operand;
  if (!text) throw_system_error("read", "standard input");
  return std::move(*text);
}

Call tool_call(const std::string& tool, const std::string& input, const std::string& folder) {
  try {
    return read_tool_call(Agent::claude, tool, Json::parse(input).compact(), folder);
  } catch (const InvalidJson& error) {
    throw std::runtime_error(std::string("with --tool, COMMAND must be the tool's input as JSON: ") +
                             error.what());
  } catch (const UnreadablePayload& error) {
    throw std::runtime_error("this is no input for " + printable(tool) + ": " + error.what());
  }
}

Call call_of(const Arguments& arguments, const Host& host) {
  const Agent agent = enum_named<Agent>(kAgentNames, arguments.value("--agent").value_or("claude")).value();
  const std::string folder = chosen_folder(arguments, host);
  const auto tool = arguments.value("--tool");
  if (!tool) return shell_call(operand_text(arguments), folder, agent);
  Call call = tool_call(*tool, operand_text(arguments), folder);
  call.agent = agent;
  return call;
}

Trial try_call(const Arguments& arguments, Detail detail) {
  const SystemHost host;
  Trial trial{call_of(arguments, host)};
  trial.layers = load_layers({trial.call.folder}, host);
  const auto enforced = enforced_layers(trial.layers);
  trial.assessment = assess(trial.call, enforced ? *enforced : trial.layers, host, History(), detail);
  trial.notes = notes_on(trial.assessment, trial.layers);
  if (trial.assessment.decision == Decision::review) {
    trial.notes.emplace_back("The hook hands this to the classifier, and asks if none is set.");
  }
  if (enforced) {
    const Assessment whole = assess(trial.call, trial.layers, host, History());
    if (whole.decision != trial.assessment.decision) {
      const Rule* const rule = whole.rule();
      trial.notes.push_back("Without `set mode audit` the verdict would be " +
                            std::string(name_of(whole.decision)) +
                            (rule != nullptr ? ", by " + cite(*rule) : "") + ".");
    }
  }
  return trial;
}

}  // namespace

Parameter folder_parameter() {
  return {"--folder", "Where the agent works; by default, the working folder", "FOLDER"};
}

std::string chosen_folder(const Arguments& arguments, const Host& host) {
  std::string folder = absolute_path(arguments.value("--folder").value_or("."));
  if (host.kind(resolve_links(folder, host)) != FileKind::folder) {
    throw std::runtime_error(printable(folder) + " is not a folder");
  }
  return folder;
}

std::vector<Parameter> trial_parameters() {
  return {{"COMMAND", "A shell command, as one quoted word; - reads it from standard input", "",
           Parameter::Count::one},
          {"--json", "Print one JSON object"},
          folder_parameter(),
          {"--agent",
           "Who calls; by default, claude",
           "AGENT",
           Parameter::Count::optional,
           {kAgentNames.begin(), kAgentNames.end()}},
          {"--tool", "Judge a call of this Claude Code tool; COMMAND is then its input, as JSON", "NAME"}};
}

int run_trial(const Arguments& arguments, Detail detail) {
  const Trial trial = try_call(arguments, detail);
  print_out(arguments.has("--json") ? verdict_json(trial, detail) : verdict_text(trial, detail));
  const Decision decision = trial.assessment.decision;
  if (decision == Decision::deny) return 2;
  return decision >= Decision::review ? 1 : 0;
}

}  // namespace seatbelt
