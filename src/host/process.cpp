#include "host/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"

extern char** environ;

namespace seatbelt {
namespace {

using Clock = std::chrono::steady_clock;

/// One of the child's standard streams.
struct Pipe {
  Descriptor ours, theirs;
};
using Pipes = std::array<Pipe, 3>;

Pipe make_pipe(bool child_reads) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw_system_error("make", "a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  Pipe made{Descriptor(ends[child_reads ? 1 : 0]), Descriptor(ends[child_reads ? 0 : 1])};
  fcntl(made.ours.get(), F_SETFL, O_NONBLOCK);
  return made;
}

std::vector<char*> as_c_array(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Starts the child as the leader of a new process group.
std::optional<pid_t> start(const std::string& program, const ProcessRequest& request, const Pipes& pipes) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, pipes[stream].theirs.get(), stream);
  }
  if (!request.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, request.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure =
      posix_spawn(&child, program.c_str(), &actions, &attributes, as_c_array(request.arguments).data(),
                  request.environment ? as_c_array(*request.environment).data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure == 0 ? std::optional(child) : std::nullopt;
}

void feed(Descriptor& stream, std::string_view& input) {
  const ssize_t count = write(stream.get(), input.data(), input.size());
  if (count > 0) input.remove_prefix(static_cast<std::size_t>(count));
  if (input.empty() || (count < 0 && errno != EAGAIN)) stream = Descriptor();
}

void drain(Descriptor& stream, std::string& text) {
  std::array<char, 16384> buffer;
  const ssize_t count = read(stream.get(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EAGAIN)) stream = Descriptor();
}

/// Returns false if a limit is passed before the child closes its streams.
bool exchange(const ProcessRequest& request, Clock::time_point deadline, Pipes& pipes,
              ProcessResult& result) {
  std::string_view input = request.input;
  auto& [in, out, error] = pipes;
  while (in.ours || out.ours || error.ours) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0 || result.out.size() + result.error.size() > request.max_output_bytes) return false;
    std::array<pollfd, 3> streams{
        {{in.ours.get(), POLLOUT, 0}, {out.ours.get(), POLLIN, 0}, {error.ours.get(), POLLIN, 0}}};
    poll(streams.data(), streams.size(), static_cast<int>(left));
    if (streams[0].revents != 0) feed(in.ours, input);
    if (streams[1].revents != 0) drain(out.ours, result.out);
    if (streams[2].revents != 0) drain(error.ours, result.error);
    if (request.take_output && !result.out.empty() && !request.take_output(std::exchange(result.out, {})))
      return false;
  }
  return true;
}

bool wait_until(Clock::time_point deadline, pid_t child, int& status) {
  constexpr useconds_t kPause = 100;
  while (waitpid(child, &status, WNOHANG) != child) {
    if (Clock::now() >= deadline) return false;
    usleep(kPause);
  }
  return true;
}

}  // namespace

ProcessResult run_process(const ProcessRequest& request) {
  const std::string& name = request.arguments.at(0);
  const auto program = contains(name, '/') ? name : find_program(name);
  if (!program) return {};
  std::signal(SIGPIPE, SIG_IGN);  // the child need not read its input
  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, no status would be kept
  // Another thread's child would inherit a pipe that is only half set up.
  static std::mutex starting;
  std::unique_lock lock(starting);
  Pipes pipes{make_pipe(true), make_pipe(false), make_pipe(false)};
  const auto child = start(*program, request, pipes);
  lock.unlock();
  if (!child) return {};
  for (Pipe& stream : pipes) stream.theirs = Descriptor();

  ProcessResult result;
  int status = 0;
  const auto deadline = Clock::now() + request.time_limit;
  if (!exchange(request, deadline, pipes, result) || !wait_until(deadline, *child, status)) {
    result.timed_out = Clock::now() >= deadline;
    result.status = 128 + SIGKILL;
    kill(-*child, SIGKILL);
    waitpid(*child, &status, 0);
  } else {
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return result;
}

std::optional<std::string> find_program(std::string_view name) {
  const char* const path = std::getenv("PATH");
  for (const std::string_view folder : split_words(path != nullptr ? path : "/usr/bin:/bin", ":")) {
    const std::string program = join_path(folder, name);
    struct stat status {};
    const bool is_file =
        folder.starts_with('/') && stat(program.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    if (is_file && access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

std::vector<std::string> inherited_variables(std::string_view names) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (has_word(names, variable.substr(0, variable.find('=')))) variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace seatbelt
