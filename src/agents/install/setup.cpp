#include "agents/install/setup.hpp"

#include <algorithm>
#include <utility>

#include "agents/adapter.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::size_t kMaxConfigurationBytes = 8U << 20U;
/// May follow a command, to turn any failure into a refusal.
constexpr std::string_view kFailClosed = " || exit 2";

/// What comes before the words of a project's entry. Copilot CLI passes on only a reason that is JSON.
std::string presence_test(bool is_copilot) {
  const std::string reply =
      JsonObject().text("permissionDecision", "deny").text("permissionDecisionReason", kNotInstalled).str();
  return format_text("command -v seatbelt >/dev/null || {{ {}echo {} >&2; exit 2; }}; ",
                     is_copilot ? "echo " + shell_quote(reply) + "; " : "", shell_quote(kNotInstalled));
}

/// Adds how the entry starts the hook without a shell, which a user or a project could set up to skip it.
JsonObject& start_directly(JsonObject& entry, std::string_view key, const Installation& installation) {
  const auto [program, arguments] = installation.words_in_json();
  return entry.json(key, program).json("args", arguments);
}

}  // namespace

std::vector<std::string> Installation::words() const {
  if (owner == Owner::user) return {program, "hook"};
  if (owner == Owner::administrator) return {program, "hook", "--entry", std::string(kManagedEntry)};
  return {"seatbelt", "hook", "--entry", std::string(split_words(setup_of(agent).project_files).front())};
}

std::pair<std::string, std::string> Installation::words_in_json() const {
  std::vector<std::string> all = words();
  std::ranges::transform(all, all.begin(), json_quote);
  return {all.front(), json_array({all.begin() + 1, all.end()})};
}

std::vector<std::string> Site::project_files(std::string_view paths) const {
  std::vector<std::string> files;
  for (std::string_view at = folder;; at = parent_path(at)) {
    for (const std::string_view path : split_words(paths)) files.push_back(join_path(at, path));
    if (at.size() <= project.size()) return files;
  }
}

UnusableSettings::UnusableSettings(std::string_view path, std::string_view cause)
    : std::runtime_error(format_text("cannot use {}: {}", path, cause)) {}

std::string Setup::folder(const Host& host) const {
  const std::string chosen = variable.empty() ? "" : host.variable(variable).value_or("");
  return chosen.empty() ? join_path(host.home(), home_folder)
                        : absolute_path(chosen + std::string(variable_suffix));
}

std::string Setup::user_path(const Host& host) const { return join_path(folder(host), user_file); }

std::string Setup::managed_path(std::string_view file, std::string_view root) const {
#ifdef __APPLE__
  return normalise_path(std::string(root) + join_path(macos_folder, file));
#else
  return normalise_path(std::string(root) + join_path(linux_folder, file));
#endif
}

const Setup& setup_of(Agent agent) { return adapter_of(agent).setup; }

std::string hook_command(const Installation& installation) {
  std::vector<std::string> words = installation.words();
  // Gemini CLI expands `$NAME` even between quotes, so the quotes close and reopen after a `$`.
  for (std::string& word : words) word = replace_all(shell_quote(word), "$", "$''");
  const bool is_copilot = setup_of(installation.agent).entry == copilot_entry;
  return (installation.owner == Owner::project ? presence_test(is_copilot) : "") + join(words, " ") +
         std::string(is_copilot ? kFailClosed : "");
}

std::vector<std::string> words_of_hook_command(std::string_view command) {
  for (const std::string& test : {presence_test(false), presence_test(true)}) {
    if (command.starts_with(test)) command.remove_prefix(test.size());
  }
  if (command.ends_with(kFailClosed)) command.remove_suffix(kFailClosed.size());
  return plain_words(trim(command), Dollars::kept).value_or(std::vector<std::string>());
}

/// Claude Code would start a shell command through any CLAUDE_CODE_SHELL_PREFIX that a project sets.
std::string claude_entry(const Installation& installation, bool guards) {
  JsonObject entry = JsonObject().text("type", "command");
  if (installation.agent == Agent::claude && installation.owner == Owner::administrator) {
    start_directly(entry, "command", installation);
  } else {
    entry.text("command", hook_command(installation));
  }
  entry.number("timeout", kHookTimeoutSeconds);
  return (guards ? entry.text("onFailure", "block") : entry).str();
}

/// Neither agent refuses a call if the hook times out, and VS Code takes only status 2 for a refusal.
/// VS Code ignores `exec`, and Copilot skips an entry that has it beside a shell command.
std::string copilot_entry(const Installation& installation, bool /*guards*/) {
  JsonObject entry = JsonObject().text("type", "command");
  if (installation.owner == Owner::administrator) {
    start_directly(entry, "exec", installation);
  } else {
    entry.text("bash", hook_command(installation));
  }
  return entry.number("timeoutSec", kHookTimeoutSeconds).str();
}

std::optional<std::string> read_settings_text(const std::string& path, const Host& host) {
  FileText file = host.read(path, kMaxConfigurationBytes);
  if (file.problem == FileText::Problem::missing) return std::nullopt;
  if (!file) throw UnusableSettings(path, format_text("it {}", describe(file.problem)));
  if (file.text.starts_with("\xff\xfe") || file.text.starts_with("\xfe\xff")) {
    throw UnusableSettings(path, "it is saved as UTF-16, and agents read only UTF-8");
  }
  return std::move(file.text);
}

Json peek_settings(const std::string& path, const Host& host) {
  return Json::parse_or_nothing(host.read(path, kMaxConfigurationBytes).text, Json::Comments::skipped);
}

std::vector<std::string> json_files_in(const std::string& folder, const Host& host) {
  constexpr std::size_t kMaxFiles = 10'000;
  std::vector<std::string> files;
  for (const FolderEntry& entry : host.list(folder, kMaxFiles)) {
    if (entry.name.ends_with(".json") && !entry.name.starts_with('.'))
      files.push_back(join_path(folder, entry.name));
  }
  std::ranges::sort(files);
  return files;
}

HealthFinding managed_switch(std::string_view key, std::string_view file) {
  return {.text = format_text("`{}` in {} switches the hook off", key, file),
          .fix = "Ask your administrator to remove it, or to run `seatbelt install --managed`."};
}

void check_switch(const std::vector<std::string>& files, std::string_view key, const Host& host,
                  Findings& findings) {
  for (const std::string& file : files) {
    if (!peek_settings(file, host)[key].is_true()) continue;
    findings.push_back(
        {.text = format_text("`{}` in {} switches the hook off", key, file), .fix = "Remove that setting."});
  }
}

void check_variables(std::string_view names, const Host& host, Findings& findings) {
  for (const std::string_view name : split_words(names)) {
    if (!is_true_word(host.variable(name).value_or(""))) continue;
    findings.push_back({.text = format_text("the variable {} switches the hook off", name),
                        .fix = "Unset it, and take it out of your shell's start-up files."});
  }
}

std::string reinstall_advice(Agent agent, Owner owner) {
  if (owner == Owner::administrator)
    return format_text("Have your administrator run `seatbelt install {} --managed`.", name_of(agent));
  return format_text("Run `seatbelt install {}{}`.", name_of(agent),
                     owner == Owner::project ? " --project" : "");
}

bool is_true_word(std::string_view text) { return has_word("1 true yes on", lower(trim(text))); }

}  // namespace seatbelt::agents
