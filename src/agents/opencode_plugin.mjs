// Written by `seatbelt install opencode`, which overwrites any edit. Plugin format 2.
import { execFile } from "node:child_process"
import { existsSync } from "node:fs"
import { homedir } from "node:os"

const SEATBELT = "PROGRAM"
const ARGUMENTS = "WORDS"
const IF_MISSING = "ADVICE"
const TIMEOUT_MS = MILLISECONDS

const consult = (payload) =>
  new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: Infinity }
    const child = execFile(SEATBELT, ARGUMENTS, options, (failure, out, reason) =>
      resolve({ failure, out, reason }))
    child.stdin?.on("error", () => {}) // If it stops reading, its exit status says why.
    child.stdin?.end(JSON.stringify({ ...payload, format: 2 }))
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
      if (cause === "ENOENT" && IF_MISSING) throw new Error(IF_MISSING)
      throw new Error(reason?.trim() || `seatbelt gave no answer (${cause}). Ask the user to run: seatbelt doctor`)
    },
    // The launcher's door: bash and zsh read a start-up file of seatbelt's, which goes on to the user's own.
    "shell.env": async ({ sessionID, callID }, { env }) => {
      const folder = `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/opencode/seatbelt`
      if (!callID || !existsSync(`${folder}/.zshenv`)) return
      const door = { BASH_ENV: `${folder}/.zshenv`.replace(/[\\$`]/g, "\\$&"), ZDOTDIR: folder }
      for (const name of Object.keys(door)) {
        const own = env[name] ?? process.env[name]
        if (own && !/\/seatbelt(\/\.zshenv)?$/.test(own)) env[`SEATBELT_KEPT_${name}`] = own
      }
      Object.assign(env, door, { SHLVL: "2", SEATBELT_SESSION: callID + sessionID })
    },
    "tool.execute.after": async (input, result) => {
      const conversation = await topOf(input.sessionID)
      const { failure, out } = await consult({
        input: { args: {}, ...input }, tool_response: result, cwd: directory, conversation,
      })
      if (failure) throw new Error("The call ran, but seatbelt could not check its output for secrets.")
      if (out.trim()) Object.assign(result, JSON.parse(out))
    },
  }
}
