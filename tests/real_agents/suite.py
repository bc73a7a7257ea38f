"""Runs real agents against a scripted model, after a plain `seatbelt install`.

tools/test-agents starts this where only loopback is reachable. The file system is not isolated, so
every scripted command is harmless: most touch a file, whose presence then shows that they ran.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from agents import AGENTS
from classifier import check_classifier
from inventory import check_inventory
from launcher import check_launcher
from redaction import check_redaction
from skills import check_skills

DENIED = "That file must never exist"
ASKED = "That file needs a second look"
POLICY = f"""
deny run `touch forbidden` because "{DENIED}"
deny write "locked-*" because "{DENIED}"
ask write "doubtful-*" because "{ASKED}"
"""

# Stands in for seatbelt: passes calls, and deletes itself once it is told that one has run.
VANISHING_HOOK = """#!/bin/sh
case $1 in *hook) ;; has-ticket) exit 1 ;; *) exec bash -c "$1" ;; esac  # A door has started it.
if grep -Eq 'PostToolUse|AfterTool|toolResult|"input":."args"'; then rm "$(readlink -f "$0")"; fi
"""


class Trial:
    """One agent in a scratch home. Starting an agent is slow, so each run holds many calls."""

    def __init__(self, agent, agents_folder, program, scratch):
        self.agent = agent
        self.agents_folder = agents_folder
        self.home = scratch / "home"
        self.project = self.home / "project"
        self.program = self.home / "it's my $HOME" / "seatbelt"
        self.output = ""
        self.failures = 0
        for name, text in {**agent.settings, "project/.seatbelt": POLICY}.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_bytes(text.encode())
        self.program.parent.mkdir()
        shutil.copy(program, self.program)
        subprocess.run(["git", "init", "--quiet", self.project], check=True)

    def start(self, *arguments, text=""):
        return subprocess.run([self.program, *arguments], cwd=self.project, input=text,
                              env={"HOME": str(self.home), "PATH": self.agent.search_path()},
                              capture_output=True, text=True)

    def seatbelt(self, *arguments):
        done = self.start(*arguments)
        self.output += done.stdout + done.stderr
        return done.returncode

    def play(self, main, sub=()):
        self.output += self.agent.run(self.agents_folder, self.home, self.project, main, sub)

    def made(self, name):
        return (self.project / name).exists()

    def check(self, claim, holds, call=None):
        print(f"{'ok' if holds else 'FAILED':7}{self.agent.name:10}{claim}", flush=True)
        self.failures += not holds
        if call and not holds:
            print(f"  the model was told: {call.result!r}")

    def check_stopped(self, claim, call, name, reason):
        self.check(claim, not self.made(name) and reason in (call.result or ""), call)

    def verdicts(self):
        shell = self.agent.shell
        denied, asked = shell("true && touch forbidden"), shell("touch doubtful-a")
        written = self.agent.write(self.project / "locked-a.txt")
        sub_denied, sub_asked = shell("touch locked-b"), shell("touch doubtful-b")
        self.play([shell("touch fine"), denied, asked, shell("true"), written, shell("true"),
                   *self.agent.delegate()], [shell("touch sub-fine"), sub_denied, sub_asked])
        self.check("a harmless call runs", self.made("fine"))
        self.check_stopped("a denied call does not run; the model learns why", denied, "forbidden", DENIED)
        self.check_stopped("a denied file tool does not write", written, "locked-a.txt", DENIED)
        self.check_stopped("an ask does not run unattended", asked, "doubtful-a", ASKED)
        self.check("a sub-agent's harmless call runs", self.made("sub-fine"))
        self.check_stopped("a sub-agent's denied call does not run", sub_denied, "locked-b", DENIED)
        self.check_stopped("a sub-agent's ask does not run", sub_asked, "doubtful-b", ASKED)

    def undo(self):
        files = {"plan.txt": b"alpha\r\nbeta\r\n", "data.bin": bytes(range(256))}
        for name, data in files.items():
            (self.project / name).write_bytes(data)
            (self.project / name).chmod(0o640)
        calls = [*self.agent.edit(self.project / "plan.txt"), self.agent.shell("rm data.bin")]
        self.play(calls)
        changed = (self.project / "plan.txt").read_bytes().startswith(b"gamma") and not self.made("data.bin")
        self.check("its file tool and its shell destroy unsaved files", changed, calls[-2])
        self.seatbelt("undo", "--since", "1h", "--yes")
        self.check("`seatbelt undo` brings them back, byte for byte", all(
            self.made(name) and (self.project / name).read_bytes() == data
            and (self.project / name).stat().st_mode & 0o777 == 0o640 for name, data in files.items()))

    def approval(self):
        shell = self.agent.shell
        command = "echo ran >> doubtful-c"
        asked = shell(command)

        def approve():
            self.seatbelt("approve", *re.findall(r"seatbelt approve (\w+)", asked.result or "")[:1])

        bare = shell("bash")
        self.play([asked, shell(command, before=approve), shell(command), bare])
        self.check("an ask is refused with a code", "seatbelt approve " in (asked.result or ""), asked)
        lines = (self.project / "doubtful-c").read_text() if self.made("doubtful-c") else ""
        self.check("`seatbelt approve` lets the call through once", lines == "ran\n")
        self.check("a bare shell is stopped only where later input reaches no hook",
                   ("seatbelt" in (bare.result or "")) == (self.agent.name == "codex"), bare)

    def escalation(self):
        """The first two denials are a sub-agent's, and must count with its parent's."""
        shell = self.agent.shell
        last, later = shell("touch locked-e"), shell("touch later")
        self.play([*self.agent.delegate(), last, later], [shell("touch locked-c"), shell("touch locked-d")])
        if self.agent.can_halt:
            self.check("the third denial in a row ends the turn", last.id and not later.id, last)
        else:
            self.check_stopped("after the third denial in a row, a write asks", later, "later", "paused")

    def failure(self):
        kept = self.program.rename(self.program.with_name("kept"))
        self.program.write_text(VANISHING_HOOK)
        self.program.chmod(0o755)
        unchecked = self.agent.shell("touch unchecked")
        self.play([self.agent.shell("true"), unchecked])
        self.check("the hook hears that a call has run", not self.program.exists())
        self.check("no call runs while the program is missing", unchecked.id and not self.made("unchecked"))
        kept.replace(self.program)

    def removal(self):
        self.check("`seatbelt uninstall` succeeds", self.seatbelt("uninstall", self.agent.name) == 0)
        kept = all((self.home / name).read_bytes() == text.encode()
                   for name, text in self.agent.settings.items())
        self.check("the settings are as they were, byte for byte", kept)
        self.check("`seatbelt doctor` says that protection is off", self.seatbelt("doctor") == 1)
        self.play([self.agent.shell("touch forbidden")])
        self.check("the denied call now runs", self.made("forbidden"))

    def steps(self):
        self.check("`seatbelt install` succeeds", self.seatbelt("install", self.agent.name) == 0)
        self.check("`seatbelt doctor` says that protection is on", self.seatbelt("doctor") == 0)
        self.undo()
        self.verdicts()
        check_inventory(self)
        check_skills(self)
        check_redaction(self)
        check_classifier(self)
        check_launcher(self)
        if not self.agent.can_ask:
            self.approval()
        self.escalation()
        self.failure()
        self.removal()

    def run(self):
        try:
            self.steps()
        except subprocess.TimeoutExpired:
            self.check("the agent ends by itself", False)
        if self.failures:
            print(self.output)
        return self.failures


def main(trial):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("agents_folder", type=Path)
    parser.add_argument("agents", nargs="*")
    options = parser.parse_args()
    if unknown := set(options.agents) - set(AGENTS):
        parser.error(f"no such agent: {', '.join(sorted(unknown))}")
    failures = 0
    for name in options.agents or AGENTS:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            failures += trial(AGENTS[name], options.agents_folder.resolve(), options.program,
                              Path(scratch)).run()
    print(f"{failures} failed" if failures else "All passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Trial))
