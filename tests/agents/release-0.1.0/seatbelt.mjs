// Written by `seatbelt install opencode`, which overwrites any edit. Plugin format 1.
import { execFile } from "node:child_process"

const SEATBELT = "/usr/local/bin/seatbelt"
const TIMEOUT_MS = 30000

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
