#include <filesystem>
#include <string>

#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/call.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("install keeps a link and a mode, and a dry run writes nothing") {
  const Sandbox sandbox;
  const std::string text = "{\n  \"model\": \"mine\"\n}\n";
  const std::string real = sandbox.write("~/dotfiles/claude.json", text);
  const std::string link = sandbox.path("~/.claude/settings.json");
  fs::permissions(real, fs::perms(0640));
  fs::create_directories(sandbox.path("~/.claude"));
  fs::create_symlink("../dotfiles/claude.json", link);

  CHECK(contains(sandbox.run({"install", "--dry-run"}).out,
                 "Claude Code: would have added the hook to " + link));
  CHECK(read_text(real) == text);
  CHECK(sandbox.run({"install", "claude"}).succeeded());
  CHECK(contains(read_text(real), "seatbelt hook"));
  CHECK(contains(sandbox.run({"install", "claude"}).out, "already installed"));
  CHECK(sandbox.run({"uninstall"}).succeeded());
  CHECK(read_text(real) == text);
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(real).permissions() == fs::perms(0640));
}

TEST_CASE("a refused file is left alone, and other agents still get the hook") {
  const Sandbox sandbox;
  const std::string broken = sandbox.write("~/.codex/config.toml", "model = ");
  const ProcessResult result = sandbox.run({"install", "codex", "cursor"});
  CHECK(result.status == 1);
  CHECK(contains(result.error, broken));
  CHECK(read_text(broken) == "model = ");
  CHECK(!fs::exists(sandbox.path("~/.codex/hooks.json")));
  CHECK(fs::exists(sandbox.path("~/.cursor/hooks.json")));
}

TEST_CASE("doctor proves each hook, and leaves no trace") {
  const Sandbox sandbox;
  CHECK(sandbox.run({"doctor"}).status == 1);
  REQUIRE(sandbox.run({"install", "claude", "codex", "copilot", "gemini", "opencode", "cursor", "vscode"})
              .succeeded());
  const ProcessResult result = sandbox.run({"doctor"});
  INFO(result.out);
  CHECK(result.succeeded());
  CHECK(split(replace_all(result.out, " denied a test call", "\x01"), '\x01').size() ==
        kAgents.terms.size() + 1);
  CHECK(!fs::exists(sandbox.state()));

  sandbox.run({"uninstall", "gemini"});
  CHECK(contains(sandbox.run({"doctor"}).out, "fix: Run `seatbelt install gemini`."));
  CHECK(sandbox.run({"doctor", "claude"}).succeeded());
}

TEST_CASE("a project's entries find seatbelt on the PATH, and refuse with advice without it") {
  Sandbox sandbox;
  const std::string folder(parent_path(build_path("seatbelt")));
  REQUIRE(
      sandbox.run({"install", "--project", "claude", "copilot", "gemini", "opencode", "cursor"}).succeeded());
  CHECK(sandbox.shell("grep -rlF -e \"$HOME\" -e \"$SEATBELT\" .claude .github .gemini .opencode .cursor")
            .status == 1);
  CHECK(!fs::exists(sandbox.path("~/.claude")));
  const Json hooks = Json::parse(read_text(sandbox.path(".claude/settings.json")))["hooks"];
  for (const std::string& event : hooks.keys()) {
    const ProcessResult missing =
        sandbox.shell("PATH=/nowhere; " + hooks[event].at("/0/hooks/0/command").text_or_empty());
    CHECK(missing.status == 2);
    CHECK(contains(missing.error, "to install its package"));
  }
  const std::string command =
      "PATH=" + shell_quote(folder) + "; " + hooks.at("/PreToolUse/0/hooks/0/command").text_or_empty();
  CHECK(outcome_of(sandbox.shell(command, sandbox.payload("seatbelt approve 1"))).decision == "deny");
  CHECK(contains(sandbox.shell(R"(PATH=/nowhere "$SEATBELT" doctor claude)").out,
                 "finds no seatbelt on your PATH"));
  const ProcessResult doctor = sandbox.shell("PATH=" + shell_quote(folder) + " seatbelt doctor --json");
  INFO(doctor.out);
  CHECK(doctor.succeeded());
  for (const std::string_view agent : split_words("claude copilot gemini opencode cursor"))
    CHECK(Json::parse(doctor.out)["hooks"][agent].compact() == R"(["project"])");
}

TEST_CASE("managed settings are staged below a root, readable by all, and nowhere else") {
  const Sandbox sandbox;
  const std::string file = sandbox.path("~/image/etc/codex/hooks.json");
  REQUIRE(sandbox.shell(R"(umask 077; "$SEATBELT" install --managed --root ~/image)").succeeded());
  CHECK(contains(read_text(file), R"("/usr/bin/seatbelt hook)"));
  CHECK(fs::status(file).permissions() == fs::perms(0644));
  CHECK(fs::status(parent_path(file)).permissions() == fs::perms(0755));
  CHECK(!fs::exists(sandbox.path("~/.codex")));
  const std::string root = sandbox.path("~/image");
  REQUIRE(sandbox.run({"install", "--managed", "--root", root, "--program", "/opt/seatbelt"}).succeeded());
  CHECK((contains(read_text(file), "/opt/seatbelt hook") && !contains(read_text(file), "/usr/bin")));
  CHECK(sandbox.run({"uninstall", "--managed", "--root", root}).succeeded());
  CHECK(sandbox.shell("grep -r seatbelt ~/image").status == 1);

  fs::remove_all(parent_path(file));
  fs::create_directory_symlink(sandbox.project(), parent_path(file));
  CHECK(contains(sandbox.run({"install", "codex", "--managed", "--root", root}).error, "a link leads out"));
  CHECK(!fs::exists(sandbox.path("hooks.json")));
  CHECK(sandbox.run({"install", "vscode", "--managed", "--root", root}).status == 2);
  CHECK(sandbox.run({"install", "claude", "--root", root}).status == 2);
}

TEST_CASE("doctor --json names the state that the log's entries do") {
  const Sandbox sandbox;
  const auto report = [&] { return Json::parse(sandbox.run({"doctor", "--json"}).out); };
  CHECK(report()["protected"].boolean() == false);
  CHECK(report().at("/findings/0/level").text() == "off");
  const std::string without_policy = report()["policies"].text_or_empty();
  sandbox.run({"install", "claude"});
  sandbox.write(".seatbelt", "deny read \"a\"\n");
  sandbox.call("ls");
  const Json state = report(), entry = Json::parse(sandbox.run({"log", "--json"}).out);
  CHECK((state["version"].integer() == 1 && state["protected"].is_true() && state["user"].text() == "dev"));
  CHECK(state["hooks"]["claude"].compact() == R"(["user"])");
  CHECK(state.at("/policy_files/0/sha256").text() == sandbox.shell("sha256sum .seatbelt").out.substr(0, 64));
  CHECK(state["machine"].text() == trim(sandbox.shell("uname -n").out));
  for (const std::string_view name : split_words("user machine seatbelt policies"))
    CHECK(entry[name].text_or_empty() == state[name].text().value());
  CHECK(state["policies"].text() != without_policy);

  const Sandbox elsewhere;
  elsewhere.write(".seatbelt", "deny read \"a\"\n");
  CHECK(contains(elsewhere.run({"doctor", "--json"}).out, state["policies"].text_or_empty()));
}

TEST_CASE("doctor notices a disk that takes no data") {
  const Sandbox sandbox;
  CHECK(contains(sandbox.shell(R"(ulimit -f 0; "$SEATBELT" doctor)").out, "cannot be written"));
}

TEST_CASE("doctor is not fooled by a program that fails, or passes everything") {
  const Sandbox sandbox;
  for (const std::string body : {"exit 0", "echo broken >&2; exit 2", R"(echo hello; exec "$REAL" hook)"}) {
    const std::string program = sandbox.write(
        "~/bin/seatbelt", "#!/bin/sh\nREAL=" + shell_quote(build_path("seatbelt")) + "\n" + body);
    fs::permissions(program, fs::perms::owner_all);
    sandbox.write(
        "~/.claude/settings.json",
        R"({"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"~/bin/seatbelt hook"}]}]}})");
    const ProcessResult result = sandbox.run({"doctor", "claude"});
    CHECK(result.status == 1);
    CHECK(contains(result.out, "did not deny a test call"));
  }
}

TEST_CASE("doctor reports policies and the log") {
  const Sandbox sandbox;
  sandbox.run({"install", "claude"});
  sandbox.write(".seatbelt", "deny read \"a\"\n");
  CHECK(contains(sandbox.run({"doctor"}).out, "project/.seatbelt is in force"));
  sandbox.write_user_policy("set mode audit\n");
  CHECK(contains(sandbox.run({"doctor"}).out, "project/.seatbelt is not enforced"));

  sandbox.write_user_policy("");
  sandbox.write(".seatbelt", "allow read \"a\"\n");
  sandbox.write("~/.local/state/seatbelt", "a file in the way");
  ProcessResult result = sandbox.run({"doctor"});
  CHECK(result.succeeded());
  CHECK(contains(result.out, "is not trusted"));
  CHECK(contains(result.out, "cannot be written"));

  sandbox.write_user_policy("deny nothing\n");
  result = sandbox.run({"doctor"});
  CHECK(result.status == 1);
  CHECK(contains(result.out, "policy.seatbelt:1:"));
}

TEST_CASE("bash completes subcommands, options and choices") {
  const std::string script = R"sh(
    eval "$("$SEATBELT" completions bash)"
    offer() { COMP_WORDS=(seatbelt "$@"); COMP_CWORD=$#; _seatbelt seatbelt "${COMP_WORDS[$#]}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[*]}"; }
    offer doc; offer install co; offer install --d; offer completions ''
  )sh";
  CHECK(Sandbox().shell("export SEATBELT; bash", script).out ==
        "doctor\ncodex copilot\n--dry-run\nbash zsh fish\n");
}

TEST_CASE("the man page and the other completions describe the subcommands") {
  const Sandbox sandbox;
  CHECK(contains(sandbox.run({"manual"}).out, ".SS install\n\\fBseatbelt install\\fR [\\fI\\&AGENT\\fR]..."));
  CHECK(contains(sandbox.run({"completions", "zsh"}).out,
                 "'*:AGENT:(claude codex copilot gemini opencode cursor vscode)'"));
  CHECK(contains(sandbox.run({"completions", "fish"}).out,
                 R"(-a install -d 'Put the hook into your agents\' settings')"));
}

}  // namespace
}  // namespace seatbelt::testing
