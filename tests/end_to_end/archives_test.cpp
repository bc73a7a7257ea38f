// Archives and compressed files, as the real programs make and unpack them.
#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

struct Download : Sandbox {
  /// Tells the hook of the command, and runs `instead` for it.
  void perform(const std::string& command, const std::string& instead) const {
    REQUIRE(call(command).decision == "pass");
    REQUIRE(shell("sleep 0.02; " + instead).succeeded());
    hook(payload(command, "claude", "PostToolUse"));
  }
};

TEST_CASE_METHOD(Download, "only what an archive holds counts as downloaded") {
  const std::string deep = std::string(120, 'd') + "/tool";
  for (const char* const name : {"old.sh", "kept.sh", "~/source/old.sh", "~/source/data/run.sh"})
    write(name, "true\n");
  write("~/source/" + deep, "true\n");
  const std::string packs = GENERATE("tar czf $OLDPWD/a .", "tar --format=pax -cf $OLDPWD/a .",
                                     "python3 -m zipfile -c $OLDPWD/a *");
  const std::string unpacks = packs.starts_with("tar") ? "tar xf a" : "unzip -o a";
  perform("curl -o a https://example.com/a", "cd ~/source && " + packs);
  CHECK(call(unpacks + " && make && ./app && sh kept.sh").decision == "pass");
  for (const std::string& member : {std::string("old.sh"), std::string("data/run.sh"), deep})
    CHECK(call((unpacks + " && sh ").append(member)).decision == "ask");
}

TEST_CASE_METHOD(Download, "what a piped archive held is told by the times of the files") {
  for (const char* const name : {"old.sh", "kept.sh", "~/source/old.sh", "~/source/data/run.sh"})
    write(name, "true\n");
  perform("curl https://example.com/a.tar | tar x", "tar c -C ~/source . | tar x");
  CHECK(call("make && ./app").decision == "pass");
  perform("make", "echo true > app");
  CHECK(call("sh app; sh kept.sh").decision == "pass");
  CHECK(call("sh old.sh").decision == "ask");
  CHECK(call("sh data/run.sh").decision == "ask");
}

TEST_CASE_METHOD(Sandbox, "compressed SQL is read") {
  REQUIRE(shell("yes 'INSERT INTO t VALUES (1, NULL);' | head -40000 | gzip > safe.sql.gz;"
                "echo 'DROP TABLE t;' | gzip | cat safe.sql.gz - > drop.sql.gz; head -c 99 safe.sql.gz > "
                "cut.sql.gz;"
                "printf 'BZh9' > other.sql.bz2")
              .succeeded());
  for (const char* const command : {"zcat drop.sql.gz | mysql app", "gunzip < drop.sql.gz | psql",
                                    "gunzip drop.sql.gz && psql -f drop.sql", "bzcat other.sql.bz2 | psql"})
    CHECK(call(command).decision == "ask");
  CHECK(call("gzip -dc safe.sql.gz cut.sql.gz | mysql app").decision == "pass");
}

TEST_CASE_METHOD(Sandbox, "the machine's decompressors unpack SQL and archives") {
  const std::string program = GENERATE("xz", "bzip2", "zstd");
  if (!shell("command -v " + program).succeeded()) return;
  write(".env", "PORT=1\n");
  REQUIRE(shell("echo 'SELECT 1;' | " + program + " > safe.sql.z; echo 'DROP TABLE t;' | " + program +
                " > drop.sql.z; tar c .env | " + program + " > a.tar.z")
              .succeeded());
  CHECK(call(program + " -dc safe.sql.z | psql").decision == "pass");
  CHECK(call(program + " -dc drop.sql.z | psql").decision == "ask");
  CHECK(call("tar xf a.tar.z").decision == "ask");
}

TEST_CASE_METHOD(Sandbox, "a member that replaces a secret is found at the end of a large archive") {
  write(".env", "PORT=1\n");
  const std::string packs = GENERATE("tar cf a big .env", "tar czf a big .env",
                                     "python3 -c \"import zipfile as z; a = z.ZipFile('a', 'w'); "
                                     "a.write('big'); a.write('.env'); a.close()\"");
  REQUIRE(shell("head -c 70000000 /dev/zero > big && " + packs + " && rm big").succeeded());
  const std::string unpacks = packs.starts_with("tar") ? "tar xf a" : "unzip -o a";
  CHECK(call(unpacks).decision == "ask");
  REQUIRE(shell("rm .env").succeeded());
  CHECK(call(unpacks).decision == "pass");
}

}  // namespace
}  // namespace seatbelt::testing
