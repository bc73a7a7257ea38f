// What is shown of a place, and how far a folder's own policy reaches. tests/cases has the verdicts.
#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"
#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/secrets.hpp"

namespace seatbelt {
namespace {

struct Laptop {
  /// Also sets `shown` to all that `explain` and the reason would say.
  std::string decide(const std::string& command) {
    const Call call = shell_call(command, MemoryHost::absolute("."));
    const Layers layers = load_layers({call.folder}, host);
    const Assessment assessment = assess(call, layers, host, History());
    shown = reason_for(call, assessment, layers);
    for (EffectId id = 0; id < assessment.analysis.effects.size(); ++id) {
      shown += '\n' + describe(call, assessment, id);
      for (const auto& [kind, name, origin] : place_names(assessment, id))
        shown += '\n' + join(std::vector{kind, name, origin}, " ");
    }
    return std::string(name_of(assessment.decision));
  }

  void add_trusted(std::string_view file, const std::string& text) {
    Policy policy = builtin_policy();
    const std::string path = MemoryHost::absolute(file);
    host.add_file(path, text);
    host.add_file(pin_path(path, host), pin_text(load(policy, {.path = path}, host), builtin_policy()));
  }

  MemoryHost host;
  std::string shown;
  const std::string password = lower(testing::made_up(12));
};

TEST_CASE_METHOD(Laptop, "a place is shown with its origin, and nothing else that was read for it") {
  const std::string url = "postgres://owner:" + password + "@db.prod.example.com/ledger?x=" + password;
  host.add_file(".env", "DATABASE_URL=" + url + "\nAPI_KEY=" + password).set_variable("LIVE_URL", url);
  CHECK(decide("prisma migrate deploy") == "ask");
  CHECK(contains(shown, "host db.prod.example.com /home/dev/project/.env"));

  host.set_variable("DB_PASSWORD", password).set_variable("ODD", "postgres://" + password + ":/@a/b");
  host.add_file("~/token", password).add_link(".terraform/environment", "/home/dev/token");
  for (const char* command :
       {"prisma migrate deploy", "psql $LIVE_URL", "source .env; psql \"$DATABASE_URL\"",
        "curl $LIVE_URL $ODD", "psql $ODD", "kubectl --context \"$LIVE_URL\" apply",
        "kubectl --context $DB_PASSWORD apply", "source .env; kubectl --context $API_KEY apply",
        "PGHOST=$(cat ~/token) psql", "terraform apply"}) {
    decide(command);
    INFO(shown);
    for (const std::string_view hidden : {password.c_str(), "owner", "ledger"})
      CHECK(!contains(shown, hidden));
  }
}

TEST_CASE_METHOD(Laptop, "only a trusted declaration of a place reads files and inherited variables") {
  const std::string policy =
      R"(place acme { for `acme`  name a: "{--on}", "{$STAGE}", ini "~/.acme" "stage" })";
  host.add_file("~/.acme", "stage = live-file").set_variable("STAGE", "live-variable");
  host.add_file(".seatbelt", policy);
  CHECK(decide("acme sync --on live") == "ask");
  CHECK(decide("acme sync") == "pass");
  add_trusted(".seatbelt", policy);
  CHECK(decide("acme sync") == "ask");
  CHECK(contains(shown, "a live-variable $STAGE"));
  CHECK(decide("STAGE= acme sync") == "ask");
  CHECK(contains(shown, "a live-file /home/dev/.acme"));
}

TEST_CASE_METHOD(Laptop, "a rule loosens only if each place on the way is among its own") {
  add_trusted(".seatbelt", R"(allow run `systemctl stop ...` when on "staging"
                              allow run `kubectl delete ...` unless on "main")");
  CHECK(decide("ssh staging systemctl stop api") == "pass");
  CHECK(decide("ssh staging ssh web1 systemctl stop api") == "ask");
  CHECK(decide("systemctl stop api") == "ask");
  CHECK(decide("kubectl --context other delete ns a") == "pass");
  CHECK(decide("kubectl --context \"$(./pick)\" delete ns a") == "ask");
}

TEST_CASE_METHOD(Laptop, "a trusted folder's policy loosens only in that folder, and changes no setting") {
  add_trusted("infra/.seatbelt", "set approve on  allow run `sudo ls`, `ls`, `cd *`");
  CHECK(decide("cd infra && sudo ls") == "pass");
  CHECK(decide("sudo ls; cd infra && ls") == "ask");
  CHECK(decide("env -C infra ls") == "pass");
  host.add_file("broken/.seatbelt", "deny");
  CHECK(decide("touch broken/a") == "ask");
  CHECK(contains(shown, "broken/.seatbelt"));
  CHECK(decide("touch a") == "pass");
}

}  // namespace
}  // namespace seatbelt
