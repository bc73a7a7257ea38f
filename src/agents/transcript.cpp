#include "agents/transcript.hpp"

#include <algorithm>
#include <utility>

#include "agents/install/setup.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

using Entries = std::vector<TranscriptEntry>;

/// Agents wrap what they add in the user's name in tags such as `<task-notification>`.
bool is_injected(std::string_view text) {
  text = trim(text);
  return text.starts_with('<') && text.substr(0, text.find_first_of("> \n")).find_first_of("-_") != text.npos;
}

void add_message(const Json& message, Entries& entries) {
  std::string text = message.text_or_empty();
  if (!text.empty() && !is_injected(text)) entries.push_back({.text = std::move(text)});
}

void add_call(const Json& tool, const Json& input, Entries& entries) {
  entries.push_back({.kind = TranscriptEntry::Kind::tool_call,
                     .tool = tool.text_or_empty(),
                     .input = input ? input.compact() : "{}"});
}

/// In a sidechain, the user's part is played by the model that started the sub-agent.
bool is_from_claude_user(const Json& record) {
  const Json source = record["promptSource"];
  const Json origin = record["origin"]["kind"];
  return !record["isSidechain"].is_true() && !record["isMeta"].is_true() &&
         !record["isCompactSummary"].is_true() &&
         (origin ? origin.text() == "human" : !source || has_word("typed sdk", source.text_or_empty()));
}

void read_claude(const Json& record, Entries& entries) {
  const Json content = record["message"]["content"];
  const bool is_prompt = record["type"].text() == "user" && is_from_claude_user(record);
  if (is_prompt) add_message(content, entries);
  for (const Json& block : content.elements()) {
    // A prompt with an image is a list of blocks, but so are tool results and the notes beside them.
    if (is_prompt && record["promptSource"] && block["type"].text() == "text")
      add_message(block["text"], entries);
    if (record["type"].text() == "assistant" && block["type"].text() == "tool_use") {
      add_call(block["name"], block["input"], entries);
    }
  }
}

void read_codex(const Json& payload, std::string_view type, Entries& entries) {
  const std::string kind = payload["type"].text_or_empty();
  if (type == "event_msg" && payload["item"]["type"].text() == "UserMessage") {
    for (const Json& part : payload["item"]["content"].elements()) add_message(part["text"], entries);
  } else if (type == "event_msg" && kind == "user_message") {
    add_message(payload["message"], entries);
  } else if (type == "response_item" && kind == "function_call") {
    add_call(payload["name"], Json::parse_or_nothing(payload["arguments"].text_or_empty()), entries);
  } else if (type == "response_item" && kind == "custom_tool_call") {
    add_call(payload["name"], payload["input"], entries);
  }
}

void read_copilot(const Json& record, Entries& entries) {
  const Json data = record["data"];
  const bool is_from_user =
      !record["agentId"] && !data["agentId"] && (!data["source"] || data["source"].text() == "user");
  if (record["type"].text() == "user.message" && is_from_user) add_message(data["content"], entries);
  for (const Json& call : data["toolRequests"].elements()) add_call(call["name"], call["arguments"], entries);
}

void read_gemini(const Json& record, Entries& entries) {
  const std::vector<Json> parts = record["content"].elements();
  const bool has_results =
      std::ranges::any_of(parts, [](const Json& part) { return bool(part["functionResponse"]); });
  // Later parts hold the files that the prompt names.
  if (record["type"].text() == "user" && !parts.empty() && !has_results)
    add_message(parts.front()["text"], entries);
  for (const Json& call : record["toolCalls"].elements()) add_call(call["name"], call["args"], entries);
}

}  // namespace

std::vector<TranscriptEntry> TranscriptReader::read_line(std::string_view line) {
  const Json record = Json::parse_or_nothing(line);
  const std::string type = record["type"].text_or_empty();
  const auto note = [](std::string& fact, const Json& value) { fact = value.text().value_or(fact); };
  Entries entries;
  if (const Json payload = record["payload"];
      payload && has_word("session_meta turn_context event_msg response_item", type)) {
    agent_ = Agent::codex;
    if (type == "session_meta") note(conversation_, payload["id"]);
    if (type == "session_meta" || type == "turn_context") note(folder_, payload["cwd"]);
    read_codex(payload, type, entries);
  } else if (record["message"] && has_word("user assistant", type)) {
    agent_ = Agent::claude;
    note(conversation_, record["sessionId"]);
    note(folder_, record["cwd"]);
    read_claude(record, entries);
  } else if (record["data"] && contains(type, '.')) {
    agent_ = Agent::copilot;
    read_copilot(record, entries);
  } else if (has_word("user gemini", type)) {
    agent_ = Agent::gemini;
    read_gemini(record, entries);
  }
  for (TranscriptEntry& entry : entries) {
    entry.folder = folder_;
    entry.conversation = conversation_;
    entry.time = record["timestamp"].text_or_empty();
  }
  return entries;
}

std::string user_transcript(const Call& call, const Host& host) {
  if (call.agent == Agent::copilot) {
    if (call.conversation.empty() || contains(call.conversation, '/')) return {};
    return agents::setup_of(call.agent).folder(host) + "/session-state/" + call.conversation +
           "/events.jsonl";
  }
  if (call.agent != Agent::codex || call.subagent.empty()) return call.transcript;
  // A Codex sub-agent's own transcript shows its parent's prompt as the user's.
  const std::string folder(parent_path(call.transcript));
  for (const FolderEntry& entry : host.list(folder, kMaxTreeEntries)) {
    if (entry.name.ends_with("-" + call.conversation + ".jsonl")) return join_path(folder, entry.name);
  }
  return {};
}

}  // namespace seatbelt
