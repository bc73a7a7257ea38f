#include "authoring/recorded_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "agents/json.hpp"
#include "agents/protocol.hpp"
#include "agents/setup.hpp"
#include "host/links.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

void make_shell_call(TranscriptEntry& call, const Json& command, const std::string& folder) {
  std::vector<std::string> words;
  for (const Json& word : command.elements()) words.push_back(word.text_or_empty());
  const bool is_script = words.size() == 3 && words[0].ends_with("sh") && has_word("-c -lc", words[1]);
  std::string text = is_script ? words[2] : command.text_or_empty();
  for (std::size_t at = 0; !is_script && at < words.size(); ++at)
    text.append(at > 0 ? " " : "").append(shell_quote(words[at]));
  call.tool = "Bash";
  call.input = fmt::format(R"({{"command":{}}})", json_quote(text));
  call.folder = normalise_path(join_path(call.folder, folder));
}

/// Codex shows its hooks other names and arguments than its model uses.
void rename_codex_call(TranscriptEntry& call) {
  const Json input = Json::parse(call.input);
  if (has_word("exec_command shell shell_command", call.tool)) {
    make_shell_call(call, input[input["cmd"] ? "cmd" : "command"], input["workdir"].text_or_empty());
  } else if (call.tool == "apply_patch" && input["input"]) {
    call.input = input["input"].compact();
  }
}

std::string patch_of(const Json& changes) {
  std::string patch = "*** Begin Patch\n";
  for (const std::string& path : changes.keys()) {
    const Json change = changes[path];
    const std::string type = change["type"].text_or_empty();
    patch += fmt::format("*** {} File: {}\n",
                         type == "add"      ? "Add"
                         : type == "delete" ? "Delete"
                                            : "Update",
                         path);
    if (change["move_path"]) patch += "*** Move to: " + change["move_path"].text_or_empty() + "\n";
  }
  return patch + "*** End Patch\n";
}

/// Codex names a folder by its path or by a file URL.
std::string path_of(const std::string& folder) {
  constexpr std::string_view kScheme = "file://";
  return folder.starts_with(kScheme) ? percent_decode(folder.substr(kScheme.size())) : folder;
}

/// The command or patch that a record says the script has carried out.
std::optional<TranscriptEntry> call_of_script(TranscriptEntry script, std::string_view line) {
  if (!contains(line, "\"item_completed\"")) return std::nullopt;
  const Json item = Json::parse(line)["payload"]["item"];
  if (item["type"].text() == "CommandExecution") {
    make_shell_call(script, item["command"], path_of(item["cwd"].text_or_empty()));
  } else if (item["type"].text() == "FileChange" && item["changes"].is_object()) {
    script.tool = "apply_patch";
    script.input = json_quote(patch_of(item["changes"]));
  } else {
    return std::nullopt;
  }
  return script;
}

LogEntry entry_of(const TranscriptEntry& recorded, Agent agent, const std::string& workspace) {
  Call call = read_tool_call(agent, recorded.tool, recorded.input, recorded.folder);
  call.conversation = recorded.conversation;
  if (workspace.starts_with('/')) call.workspace = normalise_path(workspace);
  constexpr std::size_t kToSeconds = std::string_view("2026-03-01T09:30:00").size();
  return {.time = parse_log_time(recorded.time.substr(0, kToSeconds)).value_or(LogTime()),
          .call = std::move(call)};
}

}  // namespace

std::vector<LogEntry> RecordedCalls::read_line(std::string_view line) {
  std::vector<LogEntry> entries;
  if (!transcript_.agent()) {
    if (auto logged = parse_log_entry(line)) return {std::move(*logged)};
    if (line.starts_with("{\"version\":")) ++unreadable_;
  }
  try {
    if (const auto inner = script_ ? call_of_script(*script_, line) : std::nullopt) {
      return {entry_of(*inner, Agent::codex, script_->folder)};
    }
    for (TranscriptEntry& call : transcript_.read_line(line)) {
      const Agent agent = transcript_.agent().value_or(Agent::claude);
      if (call.kind != TranscriptEntry::Kind::tool_call || (agent != Agent::claude && agent != Agent::codex))
        continue;
      // A script that takes long is waited for by further calls.
      if (call.tool != "wait") script_.reset();
      if (agent == Agent::codex && call.tool == "exec") {
        script_ = std::move(call);
        continue;
      }
      const std::string workspace = call.folder;
      if (agent == Agent::codex) rename_codex_call(call);
      entries.push_back(entry_of(call, agent, workspace));
    }
  } catch (const InvalidJson&) {
    ++unreadable_;
  } catch (const UnreadablePayload&) {
    ++unreadable_;
  }
  return entries;
}

std::vector<std::string> transcript_folders(const Host& host) {
  std::vector<std::string> folders{agents::setup_of(Agent::claude).folder(host) + "/projects",
                                   agents::setup_of(Agent::codex).folder(host) + "/sessions"};
  std::erase_if(folders, [&](const std::string& folder) { return host.kind(folder) == FileKind::missing; });
  return folders;
}

void add_record_files(const std::string& path, const Host& host, std::vector<std::string>& files) {
  if (host.kind(resolve_links(path, host)) != FileKind::folder) return files.push_back(path);
  std::vector<FolderEntry> entries = host.list(path, std::numeric_limits<std::size_t>::max());
  std::ranges::sort(entries, {}, &FolderEntry::name);
  for (const FolderEntry& entry : entries) {
    const bool is_record = entry.kind == FileKind::file && entry.name.ends_with(kLogExtension);
    if (is_record || entry.kind == FileKind::folder)
      add_record_files(join_path(path, entry.name), host, files);
  }
}

}  // namespace seatbelt
