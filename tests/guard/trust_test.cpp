// Which edits a pin survives, and where it holds.
#include <random>
#include <span>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"
#include "host/memory_host.hpp"
#include "host/places.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

struct Checkout {
  Checkout() {
    host.add_file("~/.config/seatbelt/policy.seatbelt", R"(
      let mine = commands `mine`  default ask user.frob: run `frob`, `twiddle`, mine
      default deny run `launch`  ask user.wipe: run `wipe`  deny delete "/data")");
  }

  void trust(const std::string& text, std::string_view file = ".seatbelt") {
    const std::string path = MemoryHost::absolute(file);
    host.add_file(path, text);
    const Policy outer = load_layers({}, host).all();
    Policy policy = outer;
    const Loaded loaded = load(policy, {.path = path}, host);
    REQUIRE(loaded.diagnostics.empty());
    host.add_file(pin_path(path, host), pin_text(loaded, outer));
  }

  Layers layers(std::string_view folder = ".") const {
    return load_layers({MemoryHost::absolute(folder)}, host);
  }
  bool is_trusted(std::string_view folder = ".") const { return layers(folder).files.back().is_trusted(); }

  std::string decide(const std::string& command, std::string_view folder = ".") {
    const Layers all = layers(folder);
    const Call call = shell_call(command, MemoryHost::absolute(folder));
    const Assessment assessment = assess(call, all, host, History());
    reason = reason_for(call, assessment, all);
    return std::string(name_of(assessment.decision));
  }

  void add_worktree(const std::string& tree, const std::string& record) {
    host.add_file(tree + "/.git", "gitdir: " + record)
        .add_file(record + "/gitdir", tree + "/.git")
        .add_file(record + "/commondir", "../..");
  }

  MemoryHost host;
  std::string reason;
};

constexpr std::string_view kTrusted = R"(use "more.seatbelt"
let tools = commands `frob ...`, inner  let inner = commands `twiddle`
let risky = commands `erase`  let spared = commands `erase a`  let branches = names "wip"
allow run tools unless branch "release" because "Ours."
allow run `wipe a` overrides user.wipe
allow spare: run `unused`
deny run `frob all`
ask careful: run risky except spared unless branch branches
deny read "dumps"
set escalation.row 5
command post { option -d: text }  command post { flag -d })";

TEST_CASE_METHOD(Checkout, "comments, layout and added restrictions keep trust") {
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {"\n", "  # Why.\r\n\r\n\t"},
      {"use \"", "\xEF\xBB\xBFuse \""},
      {"Ours.", "Reworded."},
      {R"("Ours.")", R"("Ours." matches "frob"  test pass "frob")"},
      {"row 5", "row \"5\"  set requires \"0.1\""},
      {R"("dumps")", R"("\u0064umps", "exports")"},
      {"deny read", "deny write, read"},
      {"deny read", "deny run `other`  ask run `launch`  review run `third`  deny read"},
      {"deny read", "secrets += \"plans\"  secret acme: \"acme_[0-9]{9}\"  use cautious  deny read"},
      {"deny read", "let logs = paths \"logs\"  deny write logs  deny read"},
      {"`erase`", "`erase`, `shred`"},
      {"allow spare: run `unused`", ""},
      {"use \"more.seatbelt\"", "set escalation.total 9  deny run `more`"},
  }));
  host.add_file("more.seatbelt", "deny run `more`  set escalation.total 9");
  trust(std::string(kTrusted));
  host.add_file(".seatbelt", replace_all(kTrusted, before, after));
  INFO(after);
  REQUIRE(contains(kTrusted, before));
  CHECK(is_trusted());
  CHECK(decide("frob") == "pass");
  CHECK(decide("launch") == "deny");
}

TEST_CASE_METHOD(Checkout, "a change that could loosen more ends trust") {
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {"deny read", "allow run `other`  deny read"},
      {"deny read", "deny run `wipe` overrides user.wipe  deny read"},
      {"`wipe a`", "`wipe ...`"},
      {" overrides user.wipe", " overrides user.wipe, user.frob"},
      {" unless branch \"release\"", ""},
      {"unless branch \"release\"", "when branch \"main\""},
      // Sets that a loosening rule or an exception uses.
      {"`frob ...`", "`frob ...`, `launch`"},
      {"deny read", "inner += `launch`  deny read"},
      {"`erase a`", "`erase a`, `erase b`"},
      {"\"wip\"", "\"wip\", \"main\""},
      {"deny read", "temp += \"~\"  deny read"},
      {"deny read", "mine += `launch`  deny read"},
      // Restrictions that bound a loosening.
      {"deny run `frob all`", ""},
      {"deny run `frob all`", "default deny run `frob all`"},
      {"deny run `frob all`", "ask run `frob all`"},
      {"deny run `frob all`", "deny run `frob all` unless subagent"},
      {"deny run `frob all`", "deny run `frob all` except `frob all`"},
      {"\"dumps\"", "itself \"dumps\""},
      {"use \"more.seatbelt\"", "set escalation.total 9"},
      // Names that shadow, or that an `overrides` could come to mean.
      {"deny read", "let secrets = paths \"nothing\"  deny read"},
      {"deny read", "let project = paths \"/\"  deny read"},
      {"deny read", "deny git.force-push: run `other`  deny read"},
      {"deny run `frob all`", "deny user.wipe: run `frob all`"},
      // Settings, packs, declarations and their order.
      {"row 5", "row 0"},
      {"set escalation.row 5", ""},
      {"deny read", "set escalation.total 0  deny read"},
      {"deny read", "set approve on  deny read"},
      {"deny read", "use read-only  deny read"},
      {"deny read", "command rm { operands text... }  deny read"},
      {"-d: text", "-d: read"},
      {"option -d: text }  command post { flag -d", "flag -d }  command post { option -d: text"},
  }));
  host.add_file("more.seatbelt", "deny run `more`  set escalation.total 9");
  trust(std::string(kTrusted));
  host.add_file(".seatbelt", replace_all(kTrusted, before, after));
  INFO(before << " becomes " << after);
  CHECK(layers().files.back().trust == Trust::changed);
  CHECK(decide("frob") == "ask");
  CHECK(contains(reason, "changed after it was trusted"));
}

TEST_CASE_METHOD(Checkout, "a restriction that is added applies at once, from its own line") {
  trust("allow run `frob ...`  deny run `frob one`");
  host.add_file(".seatbelt",
                "# Ours.\nallow run `frob ...`\ndeny run `frob one`, `frob two`\nask run `launch`");
  CHECK(decide("frob") == "pass");
  CHECK((decide("frob one") == "deny" && contains(reason, ".seatbelt:3")));
  CHECK((decide("frob two") == "deny" && contains(reason, ".seatbelt:3")));
  CHECK((decide("launch") == "deny" && contains(reason, "seatbelt trust")));
}

TEST_CASE_METHOD(Checkout, "a set that grows does not widen a nearer policy's allow") {
  trust("let tools = commands `frob`  ask run tools when subagent");
  host.add_file("app/.seatbelt", "allow run tools");
  const Policy outer = layers().all();
  Policy policy = outer;
  const std::string path = MemoryHost::absolute("app/.seatbelt");
  host.add_file(pin_path(path, host), pin_text(load(policy, {.path = path}, host), outer));
  host.add_file(".seatbelt", "let tools = commands `frob`, `launch`  ask run tools when subagent");
  CHECK(decide("frob", "app") == "pass");
  CHECK(decide("launch", "app") == "deny");
}

TEST_CASE_METHOD(Checkout, "a damaged pin trusts no edit") {
  trust("allow run `frob ...`  deny run `frob all`");
  const std::string path = pin_path(MemoryHost::absolute(".seatbelt"), host);
  const std::string pin = host.read(path, 1000).text;
  host.add_file(".seatbelt", "allow run `frob ...`");
  for (std::size_t size = 0; size <= pin.size(); ++size) {
    host.add_file(path, pin.substr(0, size));
    CHECK(!is_trusted());
  }
}

TEST_CASE_METHOD(Checkout, "a pin's digests stay as they were stored") {
  trust(
      "allow run `frob` when not (env A \"b\" or from read itself \"c\")  deny read \"d\"  let e = names "
      "\"f\"\n"
      "use cautious  set approve on  secret g: \"ggg\"  command h { flag -i: help }");
  const std::string pin = host.read(pin_path(MemoryHost::absolute(".seatbelt"), host), 2000).text;
  CHECK(sha256(pin) == "ba8caec9805568ea8eadfba1d5a69d876d07613983169948a7962db1c4509d2a");
}

TEST_CASE_METHOD(Checkout,
                 "trust holds in the repository's other worktrees, and in no folder that claims it") {
  const std::string policy = "allow run `frob`", records = MemoryHost::absolute(".git/worktrees");
  add_worktree("/srv/one", records + "/one");
  add_worktree("/srv/two", records + "/two");
  host.add_file("/srv/copy/.git", "gitdir: " + records + "/one")
      .add_link("/srv/linked/.git", MemoryHost::absolute(".git"))
      .add_file("/srv/forged/.git", "gitdir: /srv/forged/record")
      .add_file("/srv/forged/record/commondir", MemoryHost::absolute(".git"))
      .add_file("/srv/forged/record/gitdir", "/srv/forged/.git")
      .add_file("/srv/owner/.git/worktrees/one/gitdir", "/srv/one/.git");
  for (const std::string tree :
       {".", "/srv/one", "/srv/two", "/srv/copy", "/srv/linked", "/srv/forged", "/srv/owner", "/srv/two/app"})
    host.add_file(tree + "/.seatbelt", policy);
  trust(policy, GENERATE(".seatbelt", "/srv/one/.seatbelt"));

  for (const char* tree : {".", "/srv/one", "/srv/two"}) CHECK(decide("frob", tree) == "pass");
  for (const char* other : {"/srv/copy", "/srv/linked", "/srv/forged", "/srv/owner", "/srv/two/app"}) {
    INFO(other);
    CHECK(!is_trusted(other));
  }
  host.add_file("/srv/two/.seatbelt", policy + "  deny run `more`");
  CHECK(decide("frob", "/srv/two") == "pass");
  host.add_file("/srv/two/.seatbelt", "allow run `frob ...`");
  CHECK(decide("frob", "/srv/two") == "ask");
}

TEST_CASE_METHOD(Checkout, "a path above the worktree is trusted only where it was read") {
  add_worktree("/srv/one", MemoryHost::absolute(".git/worktrees/one"));
  const std::string policy = R"(allow delete "../scratch")";
  trust(policy);
  host.add_file("/srv/one/.seatbelt", policy);
  CHECK(is_trusted());
  CHECK(!is_trusted("/srv/one"));
}

/// Policies of items that bear on each other, as lists of lines.
class Author {
 public:
  using Lines = std::vector<std::string>;

  explicit Author(unsigned seed) : random_(seed) {}

  Lines policy() {
    Lines lines{"let ours = commands " + commands(), "let theirs = commands `third`"};
    for (std::size_t count = 2 + below(7); count > 0; --count) lines.push_back(item());
    return lines;
  }

  void edit(Lines& lines) {
    const auto any = [&] { return lines.begin() + static_cast<std::ptrdiff_t>(below(lines.size())); };
    const std::size_t how = below(7);
    if (how <= 1) lines.insert(any(), item());
    if (how == 2) lines.erase(any());
    if (how == 3) std::iter_swap(any(), any());
    if (how == 4)
      *any() += one_of({"  # A remark.", ", `launch`", ", ours", " unless subagent", " except `frob a`"});
    if (how == 5) *any() = item();
    if (how == 6) any()->insert(0, one_of({"default ", "#", "\t"}));
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string one_of(const Lines& choices) { return choices[below(choices.size())]; }
  std::string commands() {
    return one_of(
        {"`frob ...`", "`frob a`", "`twiddle`, `launch`", "`wipe ...`", "`git push ...`", "`third`, `mine`"});
  }

  std::string item() {
    if (below(3) == 0) {
      return one_of({"set approve on",
                     "set approve off",
                     "set mode audit",
                     "set mode enforce",
                     "use read-only",
                     "use cautious",
                     "use auto",
                     "ours += `launch`",
                     "theirs += ours",
                     "theirs += `frob a`",
                     "mine += `third`",
                     "let mine = commands `wipe ...`",
                     "secrets += \"plans\"",
                     "temp += \"~\"",
                     "let secrets = paths \"none\"",
                     "deny read secrets",
                     "allow write \"~/Documents\"",
                     "command frob { operands delete... }",
                     "command frob { operands text... }",
                     "command rm { operands text... }"});
    }
    std::string rule = one_of({"allow", "allow", "ask", "deny", "review", "default ask", "default deny"});
    rule += one_of({"", "", "", "", " own:", " user.wipe:", " git.force-push:"});
    rule += " run " + (below(3) == 0 ? one_of({"ours", "theirs", "mine"}) : commands());
    rule += one_of({"", "", "", " except theirs", " unless by theirs", " when branch \"main\"",
                    " unless branch \"main\""});
    return rule +
           one_of({"", "", "", "", " overrides user.wipe", " overrides git.force-push", " overrides own"});
  }

  std::mt19937 random_;
};

TEST_CASE_METHOD(Checkout, "if trust survives an edit, no verdict is milder than under the trusted text") {
  const std::vector<std::string> commands{"frob",        "frob a",
                                          "frob /data",  "twiddle",
                                          "launch",      "wipe a",
                                          "third",       "mine",
                                          "ls",          "git push -f origin main",
                                          "cat plans",   "cat .env",
                                          "rm -r /data", "echo a > ~/Documents/a"};
  host.add_file(".env", "TOKEN=x").mark_ignored(".env").add_file("/data/a").add_file("plans");
  // Skipping the agent's own prompt is milder than a pass.
  const auto strictness = [&] {
    const Layers all = layers(), enforced = enforced_layers(all).value_or(all);
    std::vector<int> ranks;
    for (const std::string& command : commands) {
      const Decision decision =
          assess(shell_call(command, MemoryHost::absolute(".")), enforced, host, History()).decision;
      ranks.push_back(decision == Decision::allow ? -1 : static_cast<int>(decision));
    }
    return ranks;
  };
  // The later lines stand in a used file, so that moves between files are among the edits.
  const auto save = [&](const Author::Lines& lines) {
    const std::size_t half = std::min<std::size_t>(4, lines.size());
    host.add_file("more.seatbelt", join(std::span(lines).subspan(half), "\n"));
    std::string text = "use \"more.seatbelt\"\n" + join(std::span(lines).first(half), "\n");
    host.add_file(".seatbelt", text);
    return text;
  };

  int kept = 0, tightened = 0, ended = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    Author author(seed);
    const Author::Lines trusted = author.policy();
    const std::string text = save(trusted);
    if (layers().files.back().is_broken()) continue;
    trust(text);
    const std::vector<int> before = strictness();
    for (int round = 0; round < 8; ++round) {
      Author::Lines edited = trusted;
      for (int edits = 0; edits <= round % 3; ++edits) author.edit(edited);
      save(edited);
      if (layers().files.back().is_broken()) continue;
      if (!is_trusted()) {
        ++ended;
        continue;
      }
      const std::vector<int> after = strictness();
      ++kept;
      tightened += after != before ? 1 : 0;
      for (std::size_t at = 0; at < commands.size(); ++at) {
        if (after[at] < before[at])
          FAIL_CHECK(format_text("seed {}: {}\n{}\nbecomes\n{}", seed, commands[at], join(trusted, "\n"),
                                 join(edited, "\n")));
      }
    }
  }
  INFO(format_text("{} kept, of which {} tightened; {} ended", kept, tightened, ended));
  CHECK((kept > 300 && tightened > 30 && ended > 300));
}

}  // namespace
}  // namespace seatbelt
