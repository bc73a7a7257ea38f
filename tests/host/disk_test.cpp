#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <system_error>

#include "host/files.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using namespace std::string_literals;

unsigned mode_of(const std::string& path) { return static_cast<unsigned>(fs::status(path).permissions()); }

TEST_CASE("the host tells kinds of file apart and reads only regular ones") {
  const ScratchFolder scratch;
  scratch.write("folder/file", "12345");
  fs::create_symlink("folder/file", scratch.path("link"));
  fs::create_symlink("loop", scratch.path("loop"));
  fs::create_symlink("/dev/zero", scratch.path("device"));
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);

  using enum FileText::Problem;
  const struct {
    std::string name;
    FileKind kind;
    FileText::Problem problem;
  } rows[] = {{"folder/file", FileKind::file, none},
              {"link", FileKind::link, none},
              {"folder", FileKind::folder, not_regular},
              {"fifo", FileKind::other, not_regular},
              {"device", FileKind::link, not_regular},
              {"loop", FileKind::link, unreadable},
              {"absent", FileKind::missing, missing},
              {"folder/file/below", FileKind::missing, missing},
              {"folder/file\0.txt"s, FileKind::missing, missing}};
  const SystemHost host;
  for (const auto& row : rows) {
    INFO(row.name);
    CHECK(host.kind(scratch.path(row.name)) == row.kind);
    CHECK(host.read(scratch.path(row.name), 5).problem == row.problem);
  }
  CHECK(host.read(scratch.path("link"), 5).text == "12345");
  CHECK(host.read(scratch.path("link"), 4).problem == too_large);
  CHECK(host.link_target(scratch.path("link")) == "folder/file");
  CHECK(host.list(scratch.root(), 100).size() == 5);
  CHECK(host.list(scratch.root(), 2).size() == 2);
  CHECK(host.list(scratch.path("fifo"), 100).empty());
  CHECK(host.own_program() == fs::canonical(build_path("tests/host_tests")));
}

TEST_CASE("replacing a file keeps its link and its mode") {
  const ScratchFolder scratch;
  const std::string file = scratch.write("real/settings", "old");
  fs::permissions(file, static_cast<fs::perms>(0640));
  fs::create_symlink("real/settings", scratch.path("link"));
  replace_file(scratch.path("link"), "new");
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(read_text(file) == "new");
  CHECK(mode_of(file) == 0640);
  CHECK(SystemHost().list(scratch.path("real"), 10).size() == 1);
}

TEST_CASE("a private file gets private folders") {
  const ScratchFolder scratch;
  replace_file(scratch.path("a/b/c"), "text", kPrivateFile);
  CHECK(mode_of(scratch.path("a")) == 0700);
  CHECK(mode_of(scratch.path("a/b/c")) == 0600);
}

TEST_CASE("only a regular file is replaced") {
  const ScratchFolder scratch;
  fs::create_symlink("loop", scratch.path("loop"));
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  scratch.write("file", "");
  for (const char* const name : {"loop", "fifo", ".", "file/below"}) {
    CHECK_THROWS_AS(replace_file(scratch.path(name), "text"), std::system_error);
  }
  CHECK(fs::is_fifo(scratch.path("fifo")));
}

TEST_CASE("a process gets its input, variables and folder") {
  const ProcessResult result = run_process({.arguments = {"sh", "-c", "echo $A$HOME; pwd >&2; exit 3"},
                                            .input = std::string(1 << 20, 'x'),
                                            .environment = {{"A=1"}},
                                            .folder = "/"});
  CHECK(result.out == "1\n");
  CHECK(result.error == "/\n");
  CHECK(result.status == 3);
  CHECK(run_process({.arguments = {"cat"}, .input = std::string(1 << 20, 'x')}).out.size() == 1 << 20);
  CHECK(run_process({.arguments = {"no-such-program"}}).status == 127);
}

TEST_CASE("a process is ended at its limits") {
  CHECK(run_process({.arguments = {"sleep", "60"}, .time_limit = 50ms}).timed_out);
  CHECK(run_process({.arguments = {"sh", "-c", "exec sleep 60 >&- 2>&-"}, .time_limit = 50ms}).timed_out);
  const ProcessResult flood = run_process({.arguments = {"yes"}, .max_output_bytes = 1000});
  CHECK(!flood.succeeded());
  CHECK(!flood.timed_out);
}

}  // namespace
}  // namespace seatbelt::testing
