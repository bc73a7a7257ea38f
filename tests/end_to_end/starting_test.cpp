// `init`, `import` and `export`, as a user runs them.
#include <string>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

TEST_CASE("init writes rules for what it finds, and they are lint-clean") {
  const Sandbox sandbox;
  for (const char* name : {"pnpm-lock.yaml", "uv.lock", "prisma/migrations/1/migration.sql", "infra/main.tf",
                           ".husky/pre-commit", "charts/api/Chart.yaml", ".gitlab-ci.yml"}) {
    sandbox.write(name, "");
  }
  REQUIRE(sandbox.run({"init"}).succeeded());
  const ProcessResult lint = sandbox.run({"lint", "--strict"});
  INFO(lint.out << lint.error);
  CHECK(lint.succeeded());
  CHECK(!contains(read_text(sandbox.path(".seatbelt")), "yarn"));
  CHECK(sandbox.call("npm install").decision == "deny");
  CHECK(sandbox.call("rm prisma/migrations/1/migration.sql").decision == "pass");
  sandbox.shell("git add prisma && git -c user.name=dev -c user.email=dev@example.com commit -qm Migrate");
  CHECK(sandbox.call("rm prisma/migrations/1/migration.sql").decision == "ask");
  CHECK(sandbox.call("terraform apply next").decision == "ask");
  CHECK(sandbox.call("pnpm install").decision == "pass");
}

TEST_CASE("init never overwrites") {
  const Sandbox sandbox;
  const std::string path = sandbox.write(".seatbelt", "# mine\n");
  const ProcessResult result = sandbox.run({"init"});
  CHECK(result.status == 2);
  CHECK(contains(result.error, "exists already"));
  CHECK(contains(sandbox.run({"init", "--print"}).out, "push-to-main"));
  CHECK(read_text(path) == "# mine\n");
}

TEST_CASE("import finds the project's files, and export prints what is then in force") {
  const Sandbox sandbox;
  CHECK(sandbox.run({"import"}).status == 2);
  sandbox.write(".claude/settings.json",
                R"json({"permissions": {"deny": ["Bash(tool a:*)"], "allow": ["Bash"]}})json");
  sandbox.write(".codex/rules/team.rules", "prefix_rule(['tool', 'b'], 'prompt')\n");
  const ProcessResult imported = sandbox.run({"import"});
  CHECK(imported.error == "Left out: settings.json: allow Bash: it allows every command\n");
  sandbox.write(".seatbelt", imported.out);
  CHECK(sandbox.call("env tool a -v").decision == "deny");
  CHECK(sandbox.call("tool b").decision == "ask");
  CHECK(contains(sandbox.run({"export", "codex"}).out, R"(pattern = ["tool", "a"])"));
  CHECK(contains(sandbox.run({"export", "instructions"}).out, "- Never run `tool a`.\n"));
}

TEST_CASE("rules that are only audited are not exported") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", "set mode audit\ndeny run `frob`");
  REQUIRE(sandbox.run({"trust", "--yes"}).succeeded());
  for (const char* format : {"codex", "instructions"}) {
    const ProcessResult result = sandbox.run({"export", format});
    CHECK((result.succeeded() && !contains(result.out, "frob") && contains(result.error, "set mode audit")));
  }
}

TEST_CASE("a broken policy is not exported") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", "deny run");
  const ProcessResult result = sandbox.run({"export", "codex"});
  CHECK(result.status == 2);
  CHECK(result.out.empty());
}

}  // namespace
}  // namespace seatbelt::testing
