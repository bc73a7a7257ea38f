#include "audit/log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "audit/reader.hpp"
#include "audit/report.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt {
namespace {

bool log_with_defaults(const LogSettings& settings, const Call& call, const LoggedDecision& decision) {
  static const Policy builtin = builtin_policy();
  return log_decision(settings, call, decision, Detector(builtin));
}

using namespace std::chrono_literals;

struct ScratchLog {
  testing::ScratchFolder scratch;
  LogSettings settings{log_folder(scratch.path("state"))};

  bool add(std::string command, const LoggedDecision& decision = {}) const {
    return log_with_defaults(
        settings, {.folder = "/app", .tool = "Bash", .actions = {action::Shell{std::move(command)}}},
        decision);
  }
  std::vector<LogEntry> entries(const LogFilter& filter = {}) const {
    std::vector<LogEntry> found;
    LogReader(settings.folder, filter).read_new([&](const LogEntry& entry, std::string_view) {
      found.push_back(entry);
    });
    return found;
  }
  std::string text() const {
    std::string all;
    for (const std::string& path : log_files(settings.folder)) all += testing::read_text(path);
    return all;
  }
};

TEST_CASE("an entry reads back as it was logged, without file contents") {
  const ScratchLog log;
  const Selection selection{
      .include = {"*.py"}, .skips_ignored = true, .lines = {"a|b"}, .syntax = Selection::Syntax::extended};
  const Call call{
      .agent = Agent::codex,
      .conversation = "talk",
      .subagent = "helper",
      .folder = "/app/src",
      .workspace = "/app",
      .tool = "apply_patch",
      .tool_aliases = {"Edit"},
      .actions = {action::Patch{"*** Begin Patch\n*** Add File: a\n+hidden\n *** hidden\n*** End Patch\n"},
                  action::Search{"src", selection}, action::Read{"b\xff"}}};
  REQUIRE(log_with_defaults(
      log.settings, call, {"id1", "/app", Decision::deny, Decision::ask, "a.rule", "Why.", "", {}, "", 42}));
  REQUIRE(log_approval(log.settings, "id1"));

  const auto entries = log.entries();
  REQUIRE(entries.size() == 2);
  const LogEntry& entry = entries[0];
  CHECK(summary_of(entry.call) == "apply_patch a 'a|b' src b\xEF\xBF\xBD");
  CHECK((entry.call.agent == Agent::codex && entry.call.subagent == "helper" &&
         entry.call.workspace == "/app"));
  CHECK((entry.decision.verdict == Decision::deny && entry.decision.policy == Decision::ask));
  CHECK((entry.decision.rule == "a.rule" && entry.decision.microseconds == 42 && !entry.is_cut));
  CHECK(std::get<action::Search>(entry.call.actions[1]).selection.include == selection.include);
  CHECK((entries[1].is_approval && entries[1].decision.id == "id1"));
  CHECK_FALSE(contains(log.text(), "hidden"));

  for (const std::string& path : {log.settings.folder, log_files(log.settings.folder).at(0)}) {
    struct stat status {};
    REQUIRE(stat(path.c_str(), &status) == 0);
    CHECK((status.st_mode & 077U) == 0);
  }
}

TEST_CASE("an MCP call's arguments keep their shape, without secrets and within bounds") {
  const auto logged = [](const std::string& input, const std::string& tool = "mcp__a__b") {
    const ScratchLog log;
    log_with_defaults(log.settings, {.tool = tool, .input = Json::parse(input)}, {});
    return Json::parse(log.text())["arguments"];
  };
  const std::string token = std::string("ghp_") + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4";
  const std::pair<std::string, std::string> rows[] = {
      {R"({"a":[1,true,null,{"b":"c"}],"issue_key":"A-1"})",
       R"({"a":[1,true,null,{"b":"c"}],"issue_key":"A-1"})"},
      {R"({"env":{"DB_PASSWORD":"a b"},"apiKey":1234})", R"({"apiKey":"#","env":{"DB_PASSWORD":"#"}})"},
      {R"({"credentials":{"a":"b"}})", R"({"credentials":"#"})"},
      {R"({"args":["--password","abc","d"]})", R"({"args":["--password","#","d"]})"},
      {R"({"name":"DB_PASSWORD","value":"abc"})", R"({"name":"DB_PASSWORD","value":"#"})"},
      {R"({"element":"Password field","text":"abc"})", R"({"element":"Password field","text":"#"})"},
      {R"({"body":"A=1\nDB_PASSWORD=abc\n"})", R"({"body":"A=1\nDB_PASSWORD=#\n"})"},
      {R"({"note":"use )" + token + R"(",")" + token + R"(":1})", R"({"#":1,"note":"use #"})"}};
  for (const auto& [input, kept] : rows)
    CHECK(logged(input).compact() == replace_all(kept, "#", "[REDACTED]"));
  const std::string text = json_quote(join(std::vector<std::string>(2'000, "word"), " "));
  CHECK(logged(json_array(std::vector(1'000, text))).compact().size() < 40'000);
  CHECK(!logged(R"({"content":"a"})", "Write"));
}

TEST_CASE("reading from the end gives the same entries, and stops early") {
  const ScratchLog log;
  for (int call = 0; call < 600; ++call)
    log.add("echo " + std::to_string(call) + std::string(call % 50 == 0 ? 9'000 : 1, ' '));
  const std::string lines = log.text(), name(base_name(log_files(log.settings.folder).at(0)));
  const std::string first = lines.substr(0, lines.find('\n'));
  log.scratch.write("state/log/2020-01-01.jsonl", std::string(kByteOrderMark) + first + "\r\n\n" +
                                                      std::string(300'000, 'x') + "\n" + lines);
  log.scratch.write("state/log/" + name, lines + first.substr(0, 20));
  std::vector<std::string> forward, backward;
  LogReader(log.settings.folder, {}).read_new([&](const LogEntry&, std::string_view line) {
    forward.emplace_back(line);
  });
  LogReader whole(log.settings.folder, {}), partial = whole;
  whole.read_latest(
      [&](const LogEntry&, std::string_view line) { return !backward.emplace_back(line).empty(); });
  std::ranges::reverse(backward);
  CHECK((forward.size() == 1'201 && backward == forward && whole.unreadable_lines() == 1));

  partial.read_latest([](const LogEntry&, std::string_view) { return false; });
  const Descriptor file = open_file(log_files(log.settings.folder).back(), O_WRONLY | O_APPEND);
  write_all(file.get(), first.substr(20) + "\n");
  forward.clear();
  partial.read_new([&](const LogEntry&, std::string_view line) { forward.emplace_back(line); });
  CHECK((forward == std::vector{first} && partial.unreadable_lines() == 0));
}

TEST_CASE("a long command is cut, and marked so") {
  const ScratchLog log;
  log.add("echo " + join(std::vector<std::string>(50'000, "word"), " "));
  CHECK(log.entries().at(0).is_cut);
  CHECK(log.text().size() < 40'000);
}

TEST_CASE("64 writers at once lose and mix no line, also when files fill up") {
  constexpr int kWriters = 64;
  constexpr int kCalls = 10'000;
  ScratchLog log;
  log.settings.megabytes = 8;
  for (int writer = 0; writer < kWriters; ++writer) {
    if (fork() != 0) continue;
    for (int call = writer; call < kCalls; call += kWriters) {
      log.add("echo " + std::to_string(call) + std::string(call % 100 == 0 ? 9'000 : 1, ' '));
    }
    _exit(0);
  }
  for (int writer = 0; writer < kWriters; ++writer) wait(nullptr);

  std::set<std::string> commands;
  for (const LogEntry& entry : log.entries()) commands.insert(*entry.call.command());
  CHECK(commands.size() == kCalls);
  CHECK(std::ranges::count(log.text(), '\n') == kCalls);
  CHECK(log_files(log.settings.folder).size() > 1);
}

TEST_CASE("a torn line costs only itself") {
  const ScratchLog log;
  log.add("first");
  log.add("torn");
  const std::string path = log_files(log.settings.folder).back();
  REQUIRE(truncate(path.c_str(), static_cast<off_t>(file_size(path)) - 20) == 0);
  log.add("last");
  std::vector<std::string> commands;
  LogReader reader(log.settings.folder, {});
  reader.read_new(
      [&](const LogEntry& entry, std::string_view) { commands.push_back(*entry.call.command()); });
  CHECK(commands == std::vector<std::string>{"first", "last"});
  CHECK(reader.unreadable_lines() == 1);
}

TEST_CASE("size and age are bounded, and a follower sees each entry once") {
  ScratchLog log;
  log.settings.megabytes = 1;
  const auto file_of = [](LogTime time) {
    return "state/log/" + format_log_time(time).substr(0, kDateLength) + ".jsonl";
  };
  const std::string old = log.scratch.write(file_of(log_time_now() - 31 * 24h), "x\n");
  const std::string recent = log.scratch.write(file_of(log_time_now() - 29 * 24h), "x\n");
  const std::string other = log.scratch.write("state/log/notes.jsonl", "x\n");
  log.add("first");
  CHECK((file_size(old) == 0 && file_size(recent) > 0));

  LogReader follower(log.settings.folder, {});
  int seen = 0;
  for (int call = 0; call < 80; ++call) {
    log.add(std::to_string(call) + std::string(20'000, '.'));
    follower.read_new([&](const LogEntry&, std::string_view) { ++seen; });
  }
  CHECK(seen == 81);
  CHECK((log.text().size() > 700'000 && log.text().size() <= 1U << 20U));
  CHECK(log.entries().back().call.command()->starts_with("79."));
  CHECK(file_size(other) > 0);
}

TEST_CASE("a log that cannot be written says so") {
  const ScratchLog log;
  log.scratch.write("state", "a file where the folder belongs");
  CHECK_FALSE(log.add("ls"));
}

TEST_CASE("filters pick entries") {
  const ScratchLog log;
  log.add("a", {.verdict = Decision::deny, .rule = "git.force-push"});
  log.add("b", {.project = "/work", .verdict = Decision::ask, .rule = "github.delete"});
  log.add("c", {.unenforced = Decision::deny, .unenforced_rule = "/app/.seatbelt:3"});
  const std::pair<LogFilter, std::string_view> rows[] = {{{}, "abc"},
                                                         {{.verdicts = {"ask", "deny"}}, "ab"},
                                                         {{.agents = {"codex"}}, ""},
                                                         {{.rule = "git"}, "a"},
                                                         {{.rule = ".seatbelt:3"}, "c"},
                                                         {{.project = "/work"}, "b"},
                                                         {{.project = "/ap"}, ""},
                                                         {{.since = log_time_now() + 1h}, ""}};
  for (const auto& [filter, wanted] : rows) {
    std::string found;
    for (const LogEntry& entry : log.entries(filter)) found += *entry.call.command();
    CHECK(found == wanted);
  }
}

TEST_CASE("times are written and read") {
  const LogTime time(1'772'357'400'123ms);
  CHECK(format_log_time(time) == "2026-03-01T09:30:00.123Z");
  CHECK((parse_log_time("2026-03-01T09:30:00.123Z") == time));
  CHECK((parse_since("36h", time) == time - 36h));
  CHECK((parse_since("2026-03-01 09:30Z", {}) == time - 123ms));
  CHECK(format_local_time(*parse_since("2026-03-01", {})) == "2026-03-01 00:00:00");
  for (const char* wrong : {"", "d", "-1d", "yesterday", "2026-02-30", "2026-03-01T25:00", "2026/03/01"}) {
    CHECK_FALSE(parse_since(wrong, time).has_value());
  }
}

TEST_CASE("the report counts decisions, and logged text stays text") {
  const ScratchLog log;
  const std::string hostile = "</script><img src=x onerror=\"a\">\x1b[2J";
  log.add("ls");
  log.add(hostile, {.id = "1", .verdict = Decision::ask, .rule = hostile, .reason = hostile});
  log_approval(log.settings, "1");
  AuditReport report;
  CHECK(contains(report.html(), "No logged call"));
  for (const LogEntry& entry : log.entries()) report.add(entry);
  const std::string html = report.html();
  CHECK((contains(html, "<b>2</b>calls") && contains(html, ">1</b>asked") &&
         contains(html, "<b>1</b>approved")));
  CHECK(contains(html, "&lt;img src=x onerror=&quot;a&quot;&gt;\\x1b[2J"));
  CHECK_FALSE((contains(html, "<img") || contains(html, '\x1b') || contains(html, "http:") ||
               contains(html, "https:")));
}

}  // namespace
}  // namespace seatbelt
