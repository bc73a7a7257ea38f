// libFuzzer entry: any bytes, as a shell command, are analysed into effects that hold together.
// The commands of tests/cases/ seed it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "builtin/builtin.hpp"
#include "commands/analyse.hpp"
#include "host/memory_host.hpp"

namespace {

seatbelt::MemoryHost small_project() {
  seatbelt::MemoryHost host;
  host.add_file(".env", "TOKEN=1\n")
      .add_file("src/main.py", "print(1)\n")
      .add_file("run.sh", "#!/bin/sh\ncase $1 in clean) rm -rf build;; *) \"$@\";; esac\n")
      .add_file("package.json", R"({"scripts": {"test": "./run.sh true"}})")
      .add_link("loop", "loop");
  return host;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  static const Policy policy = builtin_policy();
  static const MemoryHost host = small_project();
  const std::string folder(MemoryHost::kProject);
  Call call{.folder = folder, .workspace = folder, .tool = "Bash"};
  call.actions.emplace_back(action::Shell{std::string(reinterpret_cast<const char*>(data), size)});

  const Analysis analysis = analyse(call, policy, host);
  for (const Effect& effect : analysis.effects) {
    const bool has_command = effect.command == kNoCommand || effect.command < analysis.commands.size();
    if (!has_command || effect.span.end > size) std::abort();
  }
  return 0;
}
