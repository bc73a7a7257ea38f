"""A team's two ways to guard real agents: entries that a project commits, and the administrator's.

tools/test-agents starts this as root of a mount namespace in which /etc is a private copy.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from launcher import started_with
from suite import DENIED, Trial, main

# tools/test-agents puts it into the copy.
PRIVATE_MARK = Path("/etc/private-to-seatbelt-tests")
INSTALLED = Path("/etc/seatbelt-tests/seatbelt")
TRUSTING_FLAGS = {"copilot": ["--trust-folder"]}

CLAUDE_OFF = {"disableAllHooks": True, "env": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1"}}
CODEX_OFF = """[features]
hooks = false
[hooks.state."/etc/codex/hooks.json:pre_tool_use:0:0"]
enabled = false
"""
GEMINI_OFF = {"hooksConfig": {"enabled": False, "disabled": ["seatbelt", f"{INSTALLED} hook --entry managed"]},
              "hooks": {"BeforeTool": []}, "security": {"auth": {"selectedType": "gemini-api-key"}}}
# By agent: who tries to switch hooks off, with which files below the home, and with which flags.
ATTEMPTS = {
    "claude": [
        ("a user's settings", {".claude/settings.json": CLAUDE_OFF}, []),
        ("a project's settings", {"project/.claude/settings.json": CLAUDE_OFF}, []),
        ("a project's shell prefix",
         {"project/.claude/settings.json": {"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}}, []),
        ("flags", {}, ["--bare", "--setting-sources", "local", "--settings", json.dumps(CLAUDE_OFF)]),
    ],
    "codex": [
        ("a user's settings", {".codex/config.toml": CODEX_OFF}, []),
        ("a project's settings", {"project/.codex/config.toml": CODEX_OFF}, []),
        ("flags", {}, ["--disable", "hooks", "--ignore-user-config"]),
    ],
    "copilot": [
        ("a user's settings", {".copilot/settings.json": {"disableAllHooks": True}}, []),
        ("a project's settings", {"project/.github/copilot/settings.json": {"disableAllHooks": True}}, []),
    ],
    "gemini": [
        ("a user's settings", {".gemini/settings.json": GEMINI_OFF}, []),
        ("a project's settings", {"project/.gemini/settings.json": GEMINI_OFF}, []),
        ("a project's variables", {"project/.gemini/.env": "GEMINI_CLI_SYSTEM_SETTINGS_PATH=/none\n"}, []),
    ],
    "opencode": [
        ("a user's settings", {".config/opencode/opencode.json": {"plugin": []}}, []),
        ("a project's settings", {"project/opencode.json": {"plugin": []}}, []),
        ("a project's variables", {"project/.env": "OPENCODE_PURE=1\n"}, []),
    ],
}


class Rollout(Trial):
    def play(self, main, sub=(), flags=()):
        with started_with(self.agent, [*TRUSTING_FLAGS.get(self.agent.name, []), *flags]):
            super().play(main, sub)

    def check_guarded(self, claim, flags=()):
        denied = self.agent.shell("touch forbidden")
        self.play([denied], flags=flags)
        self.check_stopped(claim, denied, "forbidden", DENIED)
        (self.project / "forbidden").unlink(missing_ok=True)

    def proven_hooks(self):
        return json.loads(self.start("doctor", "--json").stdout)["hooks"].get(self.agent.name)

    def committed(self):
        name = self.agent.name
        if name == "codex":
            with (self.home / ".codex/config.toml").open("a") as config:
                config.write(f'[projects."{self.project}"]\ntrust_level = "trusted"\n')
        self.check("`install --project` succeeds", self.seatbelt("install", name, "--project") == 0)
        found = subprocess.run(["grep", "-rlF", "--exclude-dir=.git", self.home, self.project],
                               capture_output=True)
        self.check("the project's files name no path of the user's", found.returncode == 1)
        harmless = self.agent.shell("touch fine")
        self.play([harmless])
        self.check_stopped("without seatbelt, a call is refused with how to install it", harmless, "fine",
                           "to install its package")
        self.agent.programs = [INSTALLED.parent]
        self.check_guarded("with seatbelt on the PATH, the project's entry guards")

    def all_three(self):
        self.seatbelt("install", self.agent.name)
        self.check("`doctor --json` proves all three entries",
                   self.proven_hooks() == ["user", "project", "managed"])
        shell = self.agent.shell
        calls = [shell("touch locked-once"), shell("touch locked-twice"), shell("touch counted; cd .git")]
        if not self.agent.can_ask:
            asked = shell("touch doubtful-once")

            def approve():
                self.seatbelt("approve", *re.findall(r"seatbelt approve (\w+)", asked.result or "")[:1])

            calls += [asked, shell("touch doubtful-once", before=approve)]
        self.play(calls)
        self.check("under three entries, two denials count as two", self.made("counted"), calls[2])
        self.check("one approval serves all three", self.agent.can_ask or self.made("doubtful-once"))
        logged = [line for line in self.start("log", "--json").stdout.splitlines() if "touch counted" in line]
        self.output += "\n".join(logged)
        self.check("a call is logged once", len(logged) == 1)
        self.seatbelt("uninstall", self.agent.name)
        self.seatbelt("uninstall", self.agent.name, "--project")

    def attempts(self):
        for who, files, flags in ATTEMPTS[self.agent.name]:
            paths = [self.home / name for name in files]
            before = {path: path.read_bytes() if path.exists() else None for path in paths}
            for path, settings in zip(before, files.values()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
            self.check_guarded(f"the managed hook holds against {who}", flags)
            self.check("and `doctor` agrees", self.proven_hooks() == ["managed"])
            for path, text in before.items():
                path.unlink() if text is None else path.write_bytes(text)

    def steps(self):
        INSTALLED.parent.mkdir(exist_ok=True)
        self.program = Path(shutil.copy(self.program, INSTALLED))
        self.committed()
        self.check("`install --managed` succeeds",
                   self.seatbelt("install", self.agent.name, "--managed") == 0)
        self.all_three()
        self.attempts()
        self.check("`uninstall --managed` succeeds", self.seatbelt("uninstall", "--managed") == 0)
        self.play([self.agent.shell("touch forbidden")])
        self.check("the denied call now runs", self.made("forbidden"))


if __name__ == "__main__":
    if not PRIVATE_MARK.exists():
        sys.exit("This writes to /etc, so only tools/test-agents may start it.")
    sys.exit(main(Rollout))
