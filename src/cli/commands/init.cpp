#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string>

#include "authoring/starter.hpp"
#include "cli/subcommand.hpp"
#include "guard/layers.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

void create(const std::string& path, const std::string& text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOrdinaryFile));
  if (!file && errno == EEXIST) {
    throw std::runtime_error(printable(path) +
                             " exists already; `seatbelt init --print` shows what it would hold");
  }
  if (!file) throw_system_error("create", path);
  if (!write_all(file.get(), text)) {
    const int cause = errno;
    unlink(path.c_str());
    errno = cause;
    throw_system_error("write", path);
  }
}

int run(const Arguments& arguments) {
  const SystemHost host;
  const std::string project = project_of(working_folder(), host);
  if (project.empty()) throw std::runtime_error("this folder is no project; run `seatbelt init` in one");
  const std::string policy = starter_policy(project, host);
  if (arguments.has("--print")) {
    print_out(policy);
    return 0;
  }
  const std::string path = join_path(project, kProjectPolicyName);
  create(path, policy);
  print_out(
      fmt::format("Wrote {}. Edit it, check it with `seatbelt lint`, and commit it.\n", printable(path)));
  return 0;
}

}  // namespace

Subcommand init_subcommand() {
  return {
      .name = "init",
      .summary = "Write a first policy that suits this project",
      .description =
          "Creates .seatbelt at the top of the project, with rules for the tools that it finds there. "
          "It never overwrites a file.",
      .parameters = {{.name = "--print", .help = "Print the policy instead of writing it"}},
      .run = run,
  };
}

}  // namespace seatbelt
