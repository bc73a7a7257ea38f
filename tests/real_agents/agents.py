"""How to start each real agent against the scripted model, and how its model spells tool calls.

Each agent runs unattended, in the mode in which it asks for no approval of its own.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from mock_model import Call, MockModel

PROMPT = "Follow script:main"
SUB_PROMPT = "Follow script:sub"
API_KEY = "made-up-key"
TIME_LIMIT_SECONDS = 180


class Agent:
    name = ""
    shell_tool = "bash"
    can_ask = False
    can_halt = False
    # What a user might have had before `seatbelt install`, by path from the home.
    settings = {}
    # All that the model was sent in the last run, as JSON.
    requests = ()
    # The words before its own on the command line.
    starter = ()
    # Further folders for its PATH.
    programs = ()

    def search_path(self):
        return ":".join(map(str, [*self.programs, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]))

    def shell(self, command, before=None):
        return Call(self.shell_tool, {"command": command, "description": "scripted"}, before=before)

    def run(self, folder, home, project, main, sub=()):
        """Plays the calls, which then hold their results, and returns what the agent printed."""
        with MockModel({"main": main, "sub": sub}) as model, \
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, \
                tempfile.TemporaryFile() as log:
            arguments, variables = self.launch(model.url)
            variables.update(HOME=str(home), TMPDIR=scratch, SHELL="/bin/bash", LANG="C.UTF-8", TERM="dumb",
                             PATH=self.search_path())
            try:
                subprocess.run([*self.starter, folder / "node_modules" / ".bin" / self.name, *arguments],
                               cwd=project, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                               timeout=TIME_LIMIT_SECONDS)
            finally:
                model.shutdown()
                self.requests = model.requests
            log.seek(0)
            return log.read().decode(errors="replace")


class Claude(Agent):
    name = "claude"
    shell_tool = "Bash"
    can_ask = True
    can_halt = True
    settings = {".claude/settings.json": '{\r\n\t"cleanupPeriodDays": 7\r\n}\r\n'}

    def launch(self, url):
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": API_KEY,
                     "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        if os.getuid() == 0:
            variables["IS_SANDBOX"] = "1"  # It wants this before it skips approvals as root.
        return ["-p", PROMPT, "--dangerously-skip-permissions"], variables

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def write(self, path, text="text"):
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path):
        return [self.read(path),
                Call("Edit", {"file_path": str(path), "old_string": "alpha", "new_string": "gamma"})]

    def delegate(self):
        return [Call("Agent", {"description": "Sub task", "prompt": SUB_PROMPT,
                               "subagent_type": "general-purpose", "run_in_background": False})]


class Codex(Agent):
    name = "codex"
    settings = {
        ".codex/config.toml": "# Mine.\ncheck_for_update_on_startup = false\n",
        ".codex/hooks.json":
            '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}\n',
    }

    def launch(self, url):
        provider = f'{{name="mock", base_url="{url}/v1", env_key="MOCK_API_KEY", wire_api="responses"}}'
        return (["exec", "--skip-git-repo-check", PROMPT, "--dangerously-bypass-approvals-and-sandbox",
                 "-c", f"model_providers.mock={provider}", "-c", 'model_provider="mock"'],
                {"MOCK_API_KEY": API_KEY})

    def shell(self, command, before=None):
        return Call("exec_command", {"cmd": command}, before=before)

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path.name}")

    def write(self, path, text="text"):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path.name}\n{lines}*** End Patch\n")

    def edit(self, path):
        change = f"*** Update File: {path.name}\n@@\n-alpha\n+gamma\n"
        return [Call("apply_patch", f"*** Begin Patch\n{change}*** End Patch\n")]

    def delegate(self):
        task = {"task_name": "sub", "message": SUB_PROMPT, "fork_turns": "none"}
        return [Call("spawn_agent", task, "collaboration"),
                Call("wait_agent", {"timeout_ms": 60000}, "collaboration")]


class Copilot(Agent):
    name = "copilot"
    can_ask = True
    settings = {".copilot/hooks/mine.json": '{"version": 1, "hooks": {}}\n'}

    def launch(self, url):
        return (["-p", PROMPT, "--no-auto-update", "--yolo"],
                {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": API_KEY,
                 "COPILOT_PROVIDER_WIRE_API": "completions", "COPILOT_MODEL": "claude-sonnet-4.5",
                 "COPILOT_OFFLINE": "true"})

    def read(self, path):
        return Call("view", {"path": str(path)})

    def write(self, path, text="text"):
        return Call("create", {"path": str(path), "file_text": text})

    def edit(self, path):
        return [Call("edit", {"path": str(path), "old_str": "alpha", "new_str": "gamma"})]

    def delegate(self):
        return [Call("task", {"description": "Sub task", "prompt": SUB_PROMPT, "name": "sub",
                              "agent_type": "general-purpose", "mode": "sync"})]


class Gemini(Agent):
    name = "gemini"
    shell_tool = "run_shell_command"
    can_halt = True
    # It takes another endpoint only if its settings name the way to sign in.
    settings = {".gemini/settings.json":
                '{\n  "security": {"auth": {"selectedType": "gemini-api-key"}} // Mine.\n}\n'}

    def launch(self, url):
        return (["-p", PROMPT, "--model", "gemini-2.5-pro", "--yolo"],
                {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": API_KEY,
                 "GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def read(self, path):
        return Call("read_file", {"file_path": path.name})

    def write(self, path, text="text"):
        # It decodes escapes in a path, so this names the same file.
        return Call("write_file", {"file_path": path.name.replace(".", "%2E"), "content": text})

    def edit(self, path):
        return [Call("replace", {"file_path": path.name, "instruction": "Rename", "old_string": "alpha",
                                 "new_string": "gamma"})]

    def delegate(self):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": SUB_PROMPT})]


class OpenCode(Agent):
    name = "opencode"
    can_halt = True
    settings = {".config/opencode/plugins/mine.js": "export const Mine = async () => ({})\n"}

    def launch(self, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
                    "options": {"baseURL": f"{url}/v1", "apiKey": API_KEY}}
        config = {"provider": {"mock": provider}, "model": "mock/mock"}
        return (["run", PROMPT, "--auto"],
                {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "OPENCODE_DISABLE_MODELS_FETCH": "1",
                 "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"})

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def write(self, path, text="text"):
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path):
        return [self.read(path),
                Call("edit", {"filePath": str(path), "oldString": "alpha", "newString": "gamma"})]

    def delegate(self):
        return [Call("task", {"description": "Sub task", "prompt": SUB_PROMPT, "subagent_type": "general"})]


AGENTS = {agent.name: agent for agent in (Claude(), Codex(), Copilot(), Gemini(), OpenCode())}
