#include "agents/fields.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/files.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

[[noreturn]] void reject(std::string_view keys, std::string_view problem) {
  throw UnreadablePayload(fmt::format("its `{}` {}", keys.substr(0, keys.find(' ')), problem));
}

Json first_present(const Json& object, std::string_view keys) {
  for (const std::string_view key : split_words(keys)) {
    if (Json value = object[key]) return value;
  }
  return {};
}

std::string checked_text(const Json& value, std::string_view keys) {
  const auto text = value.text();
  if (!text) reject(keys, "is not a string");
  if (contains(*text, '\0')) reject(keys, "holds a NUL character");
  return std::string(*text);
}

}  // namespace

std::optional<std::string> optional_text(const Json& object, std::string_view keys) {
  const Json value = first_present(object, keys);
  return value ? std::optional(checked_text(value, keys)) : std::nullopt;
}

std::string required_text(const Json& object, std::string_view keys) {
  auto text = optional_text(object, keys);
  if (!text) reject(keys, "is missing");
  return std::move(*text);
}

std::vector<std::string> text_list(const Json& object, std::string_view keys) {
  const Json value = first_present(object, keys);
  std::vector<std::string> texts;
  if (value && !value.is_array()) texts.push_back(checked_text(value, keys));
  for (const Json& element : value.elements()) texts.push_back(checked_text(element, keys));
  return texts;
}

bool is_on(const Json& value) { return value.is_true() || value.text() == "true"; }

Json unpacked(const Json& value) {
  const auto text = value.text();
  return text && trim(*text).starts_with('{') ? Json::parse(*text) : value;
}

Event named_event(const Json& document, std::string_view before, std::string_view after) {
  const std::string name = required_text(document, "hook_event_name");
  if (has_word(before, name)) return Event::before_tool;
  if (has_word(after, name)) return Event::after_tool;
  if (document["tool_name"] && !name.starts_with("Permission")) reject("hook_event_name", "is unknown");
  return Event::other;
}

void work_in(std::string folder, Call& call) {
  if (folder.empty()) folder = working_folder();
  if (!folder.starts_with('/')) reject("cwd", "is not an absolute path");
  call.workspace = call.folder = normalise_path(folder);
}

void read_common_keys(const Json& document, Payload& payload) {
  payload.call_id = optional_text(document, "tool_use_id").value_or("");
  Call& call = payload.call;
  call.conversation = optional_text(document, "session_id").value_or("");
  call.subagent = optional_text(document, "agent_id").value_or("");
  call.transcript = optional_text(document, "transcript_path").value_or("");
  call.tool = required_text(document, "tool_name");
  work_in(optional_text(document, "cwd").value_or(""), call);
}

Reply refusal_by_status(std::string_view reason) {
  return {.error = fmt::format("{}\n", reason), .status = 2};
}

}  // namespace seatbelt::agents
