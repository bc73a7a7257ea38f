#include "tests/support/sandbox.hpp"

#include <chrono>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "base/path.hpp"
#include "tests/support/cases.hpp"

namespace seatbelt::testing {
namespace {

using nlohmann::json;

constexpr std::chrono::seconds kTimeLimit{120};

json common_fields(const Sandbox& sandbox) {
  return {{"session_id", sandbox.conversation}, {"cwd", sandbox.folder}, {"hook_event_name", "PreToolUse"}};
}

}  // namespace

Sandbox::Sandbox() : home_(scratch_.path("dev")) {
  folder = project();
  environment = inherited_variables("PATH");
  environment.insert(environment.end(), {"HOME=" + home_, "USER=dev", "SEATBELT=" + build_path("seatbelt")});
  for (const std::string_view name : kHomeFiles) write(join_path(home_, name), home_file_text(name));
  write(".gitignore", kGitIgnore);
  const ProcessResult git = shell(
      "git init -qb main && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm "
      "Start");
  if (!git.succeeded()) throw std::runtime_error("cannot make a repository: " + git.error);
}

std::string Sandbox::path(std::string_view name) const {
  return normalise_path(join_path(project(), expand_home(name, home_)));
}

std::string Sandbox::write(std::string_view name, std::string_view text) const {
  const std::string file = path(name);
  if (!is_within(file, scratch_.root())) throw std::runtime_error(file + " lies outside the sandbox");
  return scratch_.write(file.substr(scratch_.root().size() + 1), text);
}

ProcessResult Sandbox::run(std::vector<std::string> arguments, std::string input) const {
  arguments.insert(arguments.begin(), build_path("seatbelt"));
  return run_process({std::move(arguments), std::move(input), environment, project(), kTimeLimit});
}

ProcessResult Sandbox::shell(const std::string& script, std::string input) const {
  return run_process({{"bash", "-c", script}, std::move(input), environment, project(), kTimeLimit});
}

std::string Sandbox::payload(std::string_view command, std::string_view agent, std::string_view event) const {
  json fields = common_fields(*this);
  fields.update({{"hook_event_name", event}, {"tool_name", "Bash"}, {"tool_input", {{"command", command}}}});
  if (agent == "codex") fields["turn_id"] = "turn";
  return fields.dump();
}

std::string Sandbox::tool_payload(std::string_view tool, std::string_view input) const {
  json fields = common_fields(*this);
  fields.update({{"tool_name", tool}, {"tool_input", json::parse(input)}});
  return fields.dump();
}

Outcome Sandbox::hook(std::string payload) const { return outcome_of(run({"hook"}, std::move(payload))); }

Outcome outcome_of(const ProcessResult& hook) {
  if (hook.status == 2 && !hook.error.empty()) return {"deny", hook.error};
  if (!hook.succeeded()) return {"error", "exit " + std::to_string(hook.status) + ": " + hook.error};
  if (hook.out.empty()) return {"pass"};
  const json reply = json::parse(hook.out);
  const json& output = reply.at("hookSpecificOutput");
  return {output.at("permissionDecision"), output.value("permissionDecisionReason", ""),
          !reply.value("continue", true)};
}

}  // namespace seatbelt::testing
