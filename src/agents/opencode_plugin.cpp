#include "agents/opencode_plugin.hpp"

#include <fmt/format.h>

#include "agents/json.hpp"
#include "agents/setup.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kProgramLine = "const SEATBELT = ";

constexpr std::string_view kHead =
    R"js(// Written by `seatbelt install opencode`, which overwrites any edit. Plugin format 1.
import { execFile } from "node:child_process"

)js";

constexpr std::string_view kBody = R"js(
const consult = (payload) =>
  new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL" }
    const child = execFile(SEATBELT, ["hook"], options, (failure, out, reason) =>
      resolve({ failure, out, reason }))
    child.stdin?.on("error", () => {}) // If it stops reading, its exit status says why.
    child.stdin?.end(JSON.stringify(payload))
  })

export const Seatbelt = async ({ client, directory }) => {
  // A sub-agent has a session of its own, and counts with the one at the top.
  const tops = new Map()
  const topOf = async (id) => {
    if (tops.has(id)) return tops.get(id)
    const session = await client.session.get({ path: { id } }).catch(() => undefined)
    if (!session?.data) return id
    tops.set(id, session.data.parentID ? await topOf(session.data.parentID) : id)
    return tops.get(id)
  }

  return {
    // Throwing is what stops a call, so every failure here stops it too.
    "tool.execute.before": async (input, { args }) => {
      const conversation = await topOf(input.sessionID)
      const { failure, out, reason } = await consult({ input, output: { args }, cwd: directory, conversation })
      if (!failure) return
      if (out?.trim() === "halt") {
        for (const id of new Set([conversation, input.sessionID])) await client.session.abort({ path: { id } })
      }
      const cause = failure.signal ?? failure.code
      throw new Error(reason?.trim() || `seatbelt gave no answer (${cause}). Ask the user to run: seatbelt doctor`)
    },
    "tool.execute.after": async (input) => {
      const conversation = await topOf(input.sessionID)
      await consult({ input: { args: {}, ...input }, cwd: directory, conversation }).catch(() => {})
    },
  }
}
)js";

}  // namespace

std::string plugin_text(std::string_view program) {
  return fmt::format("{}{}{}\nconst TIMEOUT_MS = {}\n{}", kHead, kProgramLine, json_quote(program),
                     kHookTimeoutSeconds * 1000, kBody);
}

std::optional<std::string> plugin_program(std::string_view text) {
  const std::size_t line = text.find(kProgramLine);
  if (line == text.npos || !contains(text, "seatbelt install opencode")) return std::nullopt;
  const std::string_view rest = text.substr(line + kProgramLine.size());
  return Json::parse_or_nothing(rest.substr(0, rest.find_first_of("\r\n"))).text_or_empty();
}

}  // namespace seatbelt::agents
