#include <filesystem>
#include <span>

#include "base/hash.hpp"
#include "base/strings.hpp"
#include "guard/approvals.hpp"
#include "guard/conversation.hpp"
#include "guard/history.hpp"
#include "host/system_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

constexpr Label kSecret = 0xFFFFFFFFFFFFFFFFU, kDownload = 2;

/// The real disk, with a scratch home.
struct Store : SystemHost {
  std::string home() const override { return scratch.root(); }
  std::optional<std::string> variable(std::string_view /*name*/) const override { return std::nullopt; }

  std::string folder(std::string id = "one") const {
    return conversation_folder({.conversation = std::move(id)}, *this);
  }
  /// As a new hook process would find it.
  Conversation open() const { return {folder(), *this}; }

  ScratchFolder scratch;
  std::time_t now = std::time(nullptr);
};

TEST_CASE_METHOD(Store, "traces outlast the process that stored them") {
  const std::string odd = "/tmp/a b%0A\nend 1";
  REQUIRE(open().update([&](Record& record) { record.first_folder = odd; }));
  REQUIRE(open().remember({.happened = {kDownload}, .marks = {{odd, kSecret}}, .made = {"/new"}}));
  const Conversation later = open();
  CHECK(later.record().first_folder == odd);
  CHECK((later.happened(kDownload) && !later.happened(kSecret)));
  CHECK((later.holds(odd, kSecret) && later.holds(odd + "/below", kSecret) && later.holds("/tmp", kSecret)));
  CHECK((!later.holds(odd, kDownload) && !later.holds("/tmp/a", kSecret)));
  CHECK((later.made("/new/file") && !later.made("/newer")));
  CHECK(!Conversation(folder("two"), *this).happened(kDownload));
}

TEST_CASE_METHOD(Store, "a conversation's id never reaches a path") {
  CHECK(fs::path(folder("../../../escape")).parent_path() ==
        scratch.path(".local/state/seatbelt/conversations"));
}

TEST_CASE_METHOD(Store, "data poured into a folder in use marks only what is new there") {
  const std::string old = scratch.write("work/build.sh", ""), work = scratch.path("work");
  open().remember({.marks = {{work, kDownload}}});
  const std::string unpacked = scratch.write("work/tool/install.sh", "");
  open().remember({.marks = {{work, kDownload}}, .made = {work + "/mine.sh"}});
  CHECK((open().holds(unpacked, kDownload) && open().holds(work, kDownload)));
  CHECK((!open().holds(old, kDownload) && !open().holds(work + "/mine.sh", kDownload)));
}

TEST_CASE_METHOD(Store, "stored paths answer as they do in memory, to a first question and to a late one") {
  const std::string work = scratch.path("work");
  scratch.write("work/old/file", "");
  const Traces traces{.marks = {{"/a/b", kSecret},
                                {"/a/bc/d", kSecret},
                                {"/a/bc/e", kSecret},
                                {"/x%\n", kSecret},
                                {work, kSecret}},
                      .made = {"/a/bc/d", "/a/bc", work + "/mine"}};
  MemoryHistory plain;
  plain.add(traces, *this);
  open().remember(traces);
  const Conversation busy = open();
  for (int round = 0; round < 4; ++round) {
    for (const std::string& path : std::vector<std::string>{
             "/", "/a", "/a/b", "/a/b/c", "/a/bc", "/a/bc/e/f", "/a/bcd", "/ab", "/x%\n/y", "/x%",
             scratch.root(), work, work + "/old/file", work + "/new", work + "/mine/file", work + "shop"}) {
      INFO(path);
      const auto answers = [&](const History& history) {
        return std::pair(history.holds(path, kSecret), history.made(path));
      };
      CHECK(answers(open()) == answers(plain));
      CHECK(answers(busy) == answers(plain));
    }
  }
}

TEST_CASE_METHOD(Store, "filling the state pushes no mark out") {
  open().remember({.marks = {{"/stash/first", kSecret}}});
  const auto filler = [](int number) {
    return "/fill/" + std::to_string(number % 7) + "/" + std::to_string(number) + std::string(200, 'x');
  };
  for (int batch = 0; batch < 4; ++batch) {
    Traces traces;
    for (int number = batch * 800; number < (batch + 1) * 800; ++number) {
      traces.made.push_back(filler(number));
      traces.marks.insert(traces.marks.end(), {{filler(number), kSecret}, {filler(number), kDownload}});
    }
    REQUIRE(open().remember(traces));
  }
  CHECK((open().holds("/stash/first", kSecret) && open().holds(filler(0), kSecret)));
  CHECK(!open().holds("/stash/other", kSecret));
  CHECK((open().made(filler(3199)) && !open().made(filler(0))));
  for (const auto& file : fs::directory_iterator(folder())) CHECK(file.file_size() <= kMaxMarksBytes);
  CHECK(!open().holds("/fill/0/program", kDownload));

  // A full file widens its paths to their folders.
  const std::string marks = folder() + "/marks-" + std::to_string(kSecret);
  REQUIRE(append_marks(marks, {{{"/stash/last"}}}, kMaxMadeBytes));
  CHECK((open().holds("/stash/first", kSecret) && open().holds(filler(0), kSecret)));
  CHECK(fs::file_size(marks) <= kMaxMadeBytes);
}

TEST_CASE_METHOD(Store, "a full journal forgets no file that the conversation wrote") {
  open().remember({.authored = {"/project/first file.sh"}});
  for (int batch = 0; batch < 10; ++batch) {
    Traces traces;
    for (int number = 0; number < 500; ++number)
      traces.authored.push_back("/fill/" + std::to_string(batch * 500 + number) + std::string(200, 'x'));
    open().remember(traces);
  }
  const Names authored = open().authored();
  CHECK((authored.contains("/project/first file.sh") && !is_within_any("/project/other.sh", authored)));
  CHECK(is_within_any("/fill/0" + std::string(200, 'x'), authored));
}

TEST_CASE_METHOD(Store, "damage pauses a conversation") {
  open().remember({.marks = {{"/stash", kSecret}}});
  SECTION("to its record, which keeps the marks") {
    std::string text = read_text(folder() + "/record");
    for (char& byte : std::span(text).first(text.size() - 1)) {
      byte ^= 1;
      CHECK(!decode_record(text));
      byte ^= 1;
    }
    fs::resize_file(folder() + "/record", text.size() / 2);
    CHECK(open().holds("/stash", kSecret));
  }
  SECTION("to its marks") {
    fs::resize_file(folder() + "/marks-" + std::to_string(kSecret), 3);
    Conversation conversation = open();
    CHECK(!conversation.holds("/stash", kSecret));
    conversation.pause_if_damaged();
  }
  CHECK(open().record().escalation.pause == Pause::damage);
  open().update(&Record::resume);
  CHECK(open().record().escalation.pause == Pause::none);
}

TEST_CASE_METHOD(Store, "an idle conversation expires") {
  open().remember({.happened = {kDownload}, .made = {"/new"}});
  expire_conversations(*this, now + kConversationLifetime - kDay);
  CHECK(fs::exists(folder()));
  expire_conversations(*this, now + kConversationLifetime + kDay);
  CHECK(!fs::exists(folder()));
}

TEST_CASE_METHOD(Store, "a grant is good once, for ten minutes") {
  const Approvals approvals(*this, now);
  const ApprovalRequest request{.key = sha256("call"), .call = "two\nlines"};
  const auto grant = [&] {
    REQUIRE(approvals.request(request) == request.key.substr(0, 6));
    REQUIRE(approvals.waiting().at(0).call == request.call);
    approvals.grant(approvals.waiting().at(0));
  };
  grant();
  CHECK(approvals.waiting().empty());
  CHECK(Approvals(*this, now + 9 * kMinute).use_grant(request.key));
  CHECK(!approvals.use_grant(request.key));
  grant();
  CHECK(!Approvals(*this, now + 12 * kMinute).use_grant(request.key));
}

TEST_CASE_METHOD(Store, "a code never passes to another call, and expires") {
  const Approvals approvals(*this, now);
  CHECK(approvals.request({.key = "abcdef" + std::string(58, '0')}) == "abcdef");
  CHECK(approvals.request({.key = "abcdef" + std::string(58, '1')}) == "abcdef111111");
  CHECK(approvals.waiting().at(0).code == "abcdef111111");
  CHECK(Approvals(*this, now + 2 * kRequestLifetime).waiting().empty());
}

TEST_CASE("denials reach their thresholds") {
  // A letter is a denial at that target, a capital one on secrets; `.` is a harmless call and `_` three
  // minutes.
  const struct {
    std::string_view calls;
    Pause pause;
    Thresholds thresholds = {};
  } rows[] = {{"ab", Pause::none},
              {"abc", Pause::row},
              {"ab.cd.e", Pause::none},
              {"a.a.", Pause::none},
              {"a.a.a", Pause::row},
              {"a.b.a.c.a", Pause::row},
              {"a....a....a", Pause::row},
              {"a.....a.a", Pause::none},
              {"a.b.c.a.a", Pause::none},
              {"a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q.r.s", Pause::none},
              {"a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q.r.s.t", Pause::total},
              {"A._B", Pause::secrets},
              {"A.__B", Pause::none},
              {"ab", Pause::row, {.row = 2}},
              {"ABCD", Pause::none, {0, 0, 0}}};
  for (const auto& row : rows) {
    Escalation escalation;
    std::time_t now = kDay;
    for (const char call : row.calls) {
      if (call == '.') {
        escalation.row = 0;
        escalation.count_call();
      }
      if (call == '_') now += 3 * kMinute;
      if (is_letter(call))
        escalation.count({{static_cast<std::uint64_t>(call)}, call != lower(call)}, row.thresholds, now);
    }
    INFO(row.calls);
    CHECK(escalation.pause == row.pause);
  }
}

}  // namespace
}  // namespace seatbelt::testing
