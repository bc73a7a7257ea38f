"""All that seatbelt adds to one shell call: the processes that each agent starts, in its order."""

import json
import shlex
import statistics
import subprocess
from dataclasses import dataclass

from .harness import ROOT, Bench, Job

BASH = "/bin/bash"
COMMAND = "echo text"
SESSION, CALL = "bench", "call"
RECORDED = {"claude": "Bash", "codex": "Bash", "copilot": "bash", "gemini": "run_shell_command",
            "opencode": "bash"}


@dataclass
class Steps:
    variables: dict[str, str]
    jobs: list[Job]

    def seconds(self, bench: Bench) -> float:
        bench.variables = self.variables
        return sum(bench.seconds(job) for job in self.jobs)


def payload(agent: str, name: str, bench: Bench) -> bytes:
    """A recorded payload, moved to this project, conversation and command."""
    own = {"command": COMMAND, "cwd": str(bench.project), "tool_use_id": CALL, "callID": CALL}
    own |= dict.fromkeys(["session_id", "sessionId", "sessionID"], SESSION)
    recorded = json.loads((ROOT / f"tests/agents/payloads/{agent}/{name}.json").read_text(),
                          object_hook=lambda table: {key: own.get(key, table[key]) for key in table})
    # What the plugin adds.
    added = {"cwd": own["cwd"], "conversation": SESSION, "format": 2} if agent == "opencode" else {}
    return json.dumps(recorded | added).encode()


def door_variables(agent: str, bench: Bench) -> dict[str, str]:
    if agent == "claude":
        return {"CLAUDE_CODE_SHELL_PREFIX": str(bench.home / ".claude/seatbelt/seatbelt-shell"),
                "CLAUDE_CODE_SESSION_ID": SESSION, "SHELL": BASH, "SHLVL": "2"}
    if agent == "codex":
        return {"BASH_ENV": str(bench.home / ".codex/seatbelt/.zshenv"), "CODEX_TOOL_CALL_ID": CALL,
                "SHLVL": "2"}
    if agent == "opencode":
        return {"BASH_ENV": str(bench.home / ".config/opencode/seatbelt/.zshenv"),
                "SEATBELT_SESSION": CALL + SESSION, "SHLVL": "2"}
    # A stand-in for the agent says what `seatbelt run` gives it.
    (bench.home / agent).symlink_to("/usr/bin/env")
    given = subprocess.run([bench.seatbelt, "run", "--", bench.home / agent], env=bench.environment,
                           text=True, capture_output=True, check=True)
    return dict(line.split("=", 1) for line in given.stdout.splitlines())


def guarded(agent: str, bench: Bench) -> Steps:
    subprocess.run([bench.seatbelt, "install", agent], env=bench.environment, check=True, capture_output=True)
    variables = door_variables(agent, bench)
    entry = shlex.join([bench.seatbelt, "hook"])
    hook = [BASH, "--norc", "-c", entry + (" || exit 2" if agent == "copilot" else "")]
    shell = [BASH, "-c", COMMAND]
    if agent == "opencode":
        hook = [bench.seatbelt, "hook"]
    if agent == "gemini":
        shell = [BASH, "-c", f"(\ntrap 'jobs -p' EXIT\n{COMMAND}\n)\n__code=$?"]
    if agent == "claude":
        prefix = variables["CLAUDE_CODE_SHELL_PREFIX"]
        hook = ["/bin/sh", "-c", shlex.join([prefix, entry])]
        shell = [BASH, "-c", shlex.join([prefix, f"eval '{COMMAND}' < /dev/null && pwd -P >| /dev/null"])]
    return Steps(variables, [(hook, payload(agent, RECORDED[agent], bench)), (shell, b""),
                             (hook, payload(agent, "event.post-tool", bench))])


def whole_call(bench: Bench) -> None:
    rows = {"no seatbelt": Steps({"SHLVL": "2"}, [([BASH, "-c", COMMAND], b"")])}
    rows |= {agent: guarded(agent, bench) for agent in RECORDED}
    times = zip(*([steps.seconds(bench) for steps in rows.values()] for _ in bench.commands))
    medians = [statistics.median(row) for row in times]
    if any(b'"no-door"' in log.read_bytes() for log in bench.home.glob(".local/state/seatbelt/log/*")):
        raise SystemExit("a shell missed its door")
    for name, median in zip(rows, medians):
        print(f"  {name:28} median {median * 1e3:8.3f} ms, {(median - medians[0]) * 1e3:7.3f} ms more")
