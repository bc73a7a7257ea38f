#include "host/places.hpp"

#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

TEST_CASE("the state folder follows XDG, except into a project") {
  const std::string usual = "/home/dev/.local/state/seatbelt";
  const std::pair<std::string, std::string> rows[] = {{"/var/state/", "/var/state/seatbelt"},
                                                      {"", usual},
                                                      {"relative", usual},
                                                      {"/home/dev/project/state", usual},
                                                      {"/tmp/shortcut/state", usual},
                                                      {"/tmp/unpacked/state", usual}};
  MemoryHost host;
  host.add_link("/tmp/shortcut", "/home/dev/project").add_folder("/tmp/unpacked/.claude");
  CHECK(state_folder(host) == usual);
  for (const auto& [value, folder] : rows)
    CHECK(state_folder(host.set_variable("XDG_STATE_HOME", value)) == folder);
}

TEST_CASE("XDG_CONFIG_HOME adds a policy and hides none") {
  MemoryHost host;
  CHECK(user_policies(host.set_variable("XDG_CONFIG_HOME", "/home/dev/.config/")).size() == 1);

  auto policies = user_policies(host.set_variable("XDG_CONFIG_HOME", "/home/dev/settings"));
  REQUIRE(policies.size() == 2);
  CHECK(policies[0].path == "/home/dev/.config/seatbelt/policy.seatbelt");
  CHECK(policies[1].path == "/home/dev/settings/seatbelt/policy.seatbelt");
  CHECK(!policies[1].needs_trust);

  policies = user_policies(host.set_variable("XDG_CONFIG_HOME", "/home/dev/project/settings"));
  CHECK(policies.back().needs_trust);
}

}  // namespace
}  // namespace seatbelt
