"""The hook on ordinary calls."""

import functools
import json
import subprocess
import time

from .harness import ROOT, Bench, Job, policy_of

RIVALS = ["cc-safety-net", "@openai/codex@0.177.4"]


def payload_of(agent: str, bench: Bench, command: str) -> Job:
    folder = str(bench.project)
    arguments = {"command": command}
    common = {"session_id": agent, "cwd": folder, "tool_name": "Bash", "tool_input": arguments}
    payloads = {
        "claude": common | {"hook_event_name": "PreToolUse"},
        "codex": common | {"hook_event_name": "PreToolUse", "turn_id": "1"},
        "copilot": {"sessionId": agent, "timestamp": 1, "cwd": folder, "toolName": "bash",
                    "toolArgs": arguments},
        "gemini": common | {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
        "opencode": {"input": {"tool": "bash", "sessionID": agent}, "output": {"args": arguments},
                     "cwd": folder, "conversation": agent},
        "cursor": common | {"hook_event_name": "preToolUse", "conversation_id": agent, "tool_name": "Shell"},
    }
    return [bench.seatbelt, "hook"], json.dumps(payloads[agent]).encode()


def agents(bench: Bench) -> None:
    names = ["claude", "codex", "copilot", "gemini", "opencode", "cursor"]
    bench.compare({f"hook, {agent}": functools.partial(payload_of, agent, bench) for agent in names})
    bench.variables["CLAUDE_CODE_SHELL_PREFIX"] = "seatbelt-shell"
    bench.compare({"hook, claude, with a ticket": bench.hook})
    bench.variables.clear()
    bench.compare({"check": lambda command: ([bench.seatbelt, "check", "--", command], b"")}, 200)
    print(f"  peak memory of the hook: {max(bench.measure(bench.hook(c))[0] for c in bench.commands):.1f} MB")


def project_policy(bench: Bench) -> None:
    for rules in (50, 2000):
        (bench.project / ".seatbelt").write_text(policy_of(rules))
        bench.compare({f"{rules:,} rules, just saved": bench.hook}, 20)
        time.sleep(2)  # A policy is kept compiled only once it is that old.
        bench.compare({f"{rules:,} project rules": bench.hook})


def rivals(bench: Bench) -> None:
    folder = ROOT / "build/rivals"
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *RIVALS], check=True)
    packages = folder / "node_modules"
    print(f"  cc-safety-net {json.loads((packages / 'cc-safety-net/package.json').read_text())['version']}")
    rules = bench.home / "default.rules"
    rules.write_text('prefix_rule(pattern = ["git", "push", ["--force", "-f"]], decision = "forbidden")\n')
    codex = str(next(packages.glob("@openai/codex-*/vendor/*/bin/codex")))
    bench.compare({
        "seatbelt hook": bench.hook,
        "codex execpolicy check": lambda command: (
            [codex, "execpolicy", "check", "--rules", str(rules), "--", *command.split()], b""),
        "cc-safety-net": lambda command: (
            [str(packages / ".bin/cc-safety-net"), "hook", "--claude-code"], bench.hook(command)[1]),
    }, 200)
