// The places that only the real git can name.
#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

TEST_CASE("a push lands where git's settings and ssh's send it", "[places]") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", "deny connect \"example.net\"");
  sandbox.write("~/.ssh/config", "Host work\n  HostName example.net\n");
  REQUIRE(sandbox
              .shell("git remote add origin https://example.com/a && git remote add mirror short:a && "
                     "git config url.git@work:acme/.insteadOf short:")
              .succeeded());
  CHECK(sandbox.call("git push; git fetch origin").decision == "pass");
  CHECK(sandbox.call("git fetch mirror").decision == "deny");
  REQUIRE(sandbox.shell("git config remote.pushDefault mirror").succeeded());
  CHECK(sandbox.call("git pull").decision == "pass");
  CHECK(sandbox.call("git push").decision == "deny");
  CHECK(contains(sandbox.run({"explain", "git push"}).out, "remote mirror, from git's settings"));
}

TEST_CASE("a build contacts the registries of its Dockerfile's images", "[places]") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", "deny connect \"*.example.net\"");
  sandbox.write("Dockerfile",
                "FROM node:22 AS tools\nRUN echo FROM r.example.net/a\nCOPY --from=tools /a /b\n");
  CHECK(sandbox.call("docker build -t app .").decision == "pass");
  const std::string recipe =
      GENERATE("FROM r.example.net/base:1\n",
               "\xEF\xBB\xBF"
               "from --platform=linux/arm64 \\\r\n r.example.net/b AS b\r\n",
               "ARG HOST=r.example.net\nFROM $HOST/base", "FROM scratch\nCOPY --from=r.example.net/b /a /b");
  sandbox.write("api/Dockerfile", recipe);
  for (const char* command :
       {"docker build api", "docker buildx build -f api/Dockerfile .", "cd api && podman build ."})
    CHECK(sandbox.call(command).decision == "deny");
}

}  // namespace
}  // namespace seatbelt::testing
