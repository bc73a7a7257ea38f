#include "agents/transcript.hpp"

#include <utility>

#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {

TEST_CASE("A transcript yields the user's own words and the model's calls") {
  constexpr std::pair<std::string_view, std::string_view> kRows[] = {
      // Claude Code
      {R"({"type":"user","promptSource":"sdk","message":{"content":"a"}})", "a"},
      {R"({"type":"user","promptSource":"typed","origin":{"kind":"human"},"message":{"content":[{"type":"image"},{"type":"text","text":"<b>a"}]}})",
       "<b>a"},
      {R"({"type":"user","origin":{"kind":"task-notification"},"message":{"content":"a"}})", ""},
      {R"({"type":"user","promptSource":"system","message":{"content":"a"}})", ""},
      {R"({"type":"user","message":{"content":"<bash-stdout>a"}})", ""},
      {R"({"type":"user","isMeta":true,"message":{"content":"a"}})", ""},
      {R"({"type":"user","isSidechain":true,"message":{"content":"a"}})", ""},
      {R"({"type":"user","isCompactSummary":true,"message":{"content":"a"}})", ""},
      {R"({"type":"user","message":{"content":[{"type":"tool_result","content":"a"},{"type":"text","text":"b"}]}})",
       ""},
      {R"({"type":"api-request-blob","message":{"role":"user","content":"a"}})", ""},
      {R"({"type":"assistant","message":{"content":[{"type":"text","text":"a"},{"type":"tool_use","name":"Bash","input":{"command":"b"}}]}})",
       R"(Bash{"command":"b"})"},
      // Codex
      {R"({"type":"event_msg","payload":{"item":{"type":"UserMessage","content":[{"text":"a"}]}}})", "a"},
      {R"({"type":"event_msg","payload":{"item":{"type":"AgentMessage","content":[{"text":"a"}]}}})", ""},
      {R"({"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"a"}]}})", ""},
      {R"({"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\": \"a\"}"}})",
       R"(exec_command{"cmd":"a"})"},
      {R"({"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","input":"a"}})",
       R"(apply_patch"a")"},
      // Copilot CLI
      {R"({"type":"user.message","data":{"content":"a","transformedContent":"b"}})", "a"},
      {R"({"type":"user.message","agentId":"1","data":{"content":"a"}})", ""},
      {R"({"type":"assistant.message","data":{"content":"a","toolRequests":[{"name":"view"}]}})", "view{}"},
      // Gemini CLI
      {R"({"type":"user","content":[{"text":"a"},{"text":"a file"}]})", "a"},
      {R"({"type":"user","content":[{"text":"<session_context>a"}]})", ""},
      {R"({"type":"user","content":[{"text":"a"},{"functionResponse":{}}]})", ""},
      {R"({"type":"gemini","content":"a","toolCalls":[{"name":"glob","args":{},"result":"b"}]})", "glob{}"},
      {R"({"type":"user","mess)", ""},
  };
  for (const auto& [line, wanted] : kRows) {
    std::string found;
    for (const TranscriptEntry& entry : TranscriptReader().read_line(line))
      found += entry.text + entry.tool + entry.input;
    INFO(line);
    CHECK(found == std::string(wanted));
  }
}

TEST_CASE("A Codex sub-agent's user speaks in its parent's transcript") {
  MemoryHost host;
  Call call{.agent = Agent::codex,
            .conversation = "top",
            .subagent = "sub",
            .transcript = "/day/rollout-2-sub.jsonl"};
  CHECK(user_transcript(call, host.add_file(call.transcript)).empty());
  CHECK(user_transcript(call, host.add_file("/day/rollout-1-top.jsonl")) == "/day/rollout-1-top.jsonl");
}

}  // namespace seatbelt
