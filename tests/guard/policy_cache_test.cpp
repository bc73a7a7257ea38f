#include "guard/policy_cache.hpp"

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>

#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "guard/pipeline.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

/// The real disk, with a scratch home.
struct ScratchHost : SystemHost {
  explicit ScratchHost(const ScratchFolder& scratch) : folder(scratch.root()) {}
  std::string home() const override { return folder; }
  std::optional<std::string> variable(std::string_view /*name*/) const override { return std::nullopt; }

  std::string folder;
};

struct Project {
  Project() {
    scratch.write("project/.git/HEAD", "ref: refs/heads/main\n");
    scratch.write(".config/seatbelt/policy.seatbelt",
                  "use cautious\ncommand scrub { like rm }\ndeny own: run `one`");
    scratch.write("project/team.seatbelt", "deny used: run `two`");
    scratch.write("project/.seatbelt",
                  "use \"team.seatbelt\"\ndeny data: delete \"data\"\nallow run `one` overrides own");
  }

  struct Seen {
    std::string verdicts, digest;
    bool is_from_copy = false;
  };

  Seen seen_by(const Layers& layers) const {
    Seen seen{.digest = digest_of(layers), .is_from_copy = layers.files.back().loaded.files.empty()};
    for (const char* command : {"one", "two", "six", "scrub data", "npm install left-pad", "ls"}) {
      const Call call = shell_call(command, folder);
      const Assessment assessment = assess(call, layers, ScratchHost(scratch), MemoryHistory());
      seen.verdicts.append(name_of(assessment.decision)).append(reason_for(call, assessment, layers)) += '\n';
    }
    return seen;
  }

  /// As a hook would load them once the files have settled. They must judge as freshly compiled ones do.
  Seen load(FileTime wait = 60 * kSecond) const {
    Seen cached = seen_by(cached_layers({folder}, ScratchHost(scratch), time_now() + wait));
    const Seen fresh = seen_by(load_layers({folder}, ScratchHost(scratch)));
    CHECK(cached.verdicts == fresh.verdicts);
    CHECK(cached.digest == fresh.digest);
    // A change that follows must get a later time.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return cached;
  }

  void trust() const {
    const ScratchHost host(scratch);
    const Layers layers = load_layers({folder}, host);
    const PolicyFile& file = layers.files.back();
    replace_file(pin_path(file.path, host), pin_text(file.loaded, layers.trusted()), kPrivateFile);
  }

  ScratchFolder scratch;
  std::string folder = scratch.path("project");
};

TEST_CASE_METHOD(Project, "a compiled copy judges as its policies do") {
  CHECK(!load().is_from_copy);
  const Seen seen = load();
  CHECK(seen.is_from_copy);
  CHECK(contains(seen.verdicts, "`scrub data`"));
}

TEST_CASE_METHOD(Project, "any change to what was read ends a compiled copy") {
  const std::string used = scratch.path("project/team.seatbelt");
  if (GENERATE(false, true)) trust();
  const Seen before = load();
  REQUIRE(load().is_from_copy);

  SECTION("an edit that keeps the size and the time of writing") {
    const auto time = fs::last_write_time(used);
    scratch.write("project/team.seatbelt", "deny used: run `six`");
    fs::last_write_time(used, time);
  }
  SECTION("a link in the file's place") {
    fs::remove(used);
    fs::create_symlink(scratch.write("project/other.seatbelt", "deny used: run `six`"), used);
  }
  SECTION("a used file that is gone") { fs::remove(used); }
  SECTION("a new policy above") { scratch.write(".seatbelt", "deny run `six`"); }
  SECTION("trust given or taken back") {
    if (!fs::remove(pin_path(folder + "/.seatbelt", ScratchHost(scratch)))) trust();
  }
  const Seen after = load();
  CHECK(!after.is_from_copy);
  CHECK(after.verdicts != before.verdicts);
}

TEST_CASE_METHOD(Project, "no copy is kept of a policy that was just saved, or does not compile") {
  load(0);
  CHECK(!fs::exists(scratch.path(".local/state/seatbelt/compiled")));
  scratch.write("project/.seatbelt", "deny reed any");
  load();
  CHECK(!fs::exists(scratch.path(".local/state/seatbelt/compiled")));
}

TEST_CASE_METHOD(Project, "a damaged copy is replaced, and one that cannot be written changes no verdict") {
  load();
  const fs::path copy = fs::directory_iterator(scratch.path(".local/state/seatbelt/compiled"))->path();
  for (const auto size : {fs::file_size(copy) / 2, std::uintmax_t{3}}) {
    fs::resize_file(copy, size);
    CHECK(!load().is_from_copy);
    CHECK(load().is_from_copy);
  }
  fs::remove(copy);
  fs::create_directory(copy);
  CHECK(!load().is_from_copy);
}

}  // namespace
}  // namespace seatbelt::testing
