#include "guard/policy_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <system_error>
#include <utility>

#include "base/flat.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "host/places.hpp"
#include "host/shared_file.hpp"
#include "host/system_host.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxBytes = 64U << 20U;
/// Some file systems keep times to two seconds, so a younger file could change again and look the same.
constexpr FileTime kSettled = 2 * kSecond;

enum class Question : std::uint8_t { kind, contents, variable };

/// It changes with any write to the file, and when another takes its place. No program can set it back.
std::uint64_t stamp_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return 0;
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  const std::array<std::int64_t, 5> parts{static_cast<std::int64_t>(status.st_dev),
                                          static_cast<std::int64_t>(status.st_ino), status.st_size,
                                          changed.tv_sec, changed.tv_nsec};
  return quick_hash({reinterpret_cast<const char*>(parts.data()), sizeof(parts)});
}

std::uint64_t answer_to(Question question, const std::string& subject, const Host& host) {
  if (question == Question::contents) return stamp_of(subject);
  if (question == Question::variable) return quick_hash(host.variable(subject).value_or("\n"));
  return quick_hash(host.link_target(subject).value_or(""), static_cast<std::uint64_t>(host.kind(subject)));
}

/// Notes each answer before it gives it, so a change in between shows later. Loading asks nothing else.
class WatchedHost : public SystemHost {
 public:
  explicit WatchedHost(const Host& machine) : machine_(machine) {}

  std::string home() const override { return machine_.home(); }
  FileKind kind(const std::string& path) const override {
    note(Question::kind, path);
    return machine_.kind(path);
  }
  std::optional<std::string> link_target(const std::string& path) const override {
    note(Question::kind, path);
    return machine_.link_target(path);
  }
  FileText read(const std::string& path, std::size_t max_bytes) const override {
    note(Question::contents, path);
    return machine_.read(path, max_bytes);
  }
  std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const override {
    note(Question::contents, folder);
    return machine_.list(folder, max_entries);
  }
  std::optional<std::string> variable(std::string_view name) const override {
    note(Question::variable, std::string(name));
    return machine_.variable(name);
  }

  mutable std::map<std::pair<Question, std::string>, std::uint64_t> answers;
  /// When anything that was read last changed. A time that is not known never settles.
  mutable FileTime latest = 0;

 private:
  void note(Question question, const std::string& subject) const {
    if (!answers.try_emplace({question, subject}, answer_to(question, subject, machine_)).second) return;
    const std::string file = question == Question::contents ? resolve_links(subject, machine_) : "";
    if (file.empty() || machine_.kind(file) == FileKind::missing) return;
    const FileTime changed = machine_.times(file).changed;
    latest = std::max(latest, changed != 0 ? changed : std::numeric_limits<FileTime>::max());
  }

  const Host& machine_;
};

/// The start of a file. What it points to follows.
struct Copy {
  struct Answer {
    Question question = Question::kind;
    flat::Text subject;
    std::uint64_t digest = 0;
  };
  struct Part {
    flat::List<Unit> unit;
    flat::Text folder;
    bool is_of_project = false, is_trusted = false;
    unsigned nearness = 0;
  };
  struct Stage {
    flat::List<Part> parts;
    flat::Text untrusted;
    bool declares = false;
  };
  struct File {
    flat::Text path;
    bool is_of_project = false;
    unsigned nearness = 0;
    Trust trust = Trust::none;
    std::uint64_t digest = 0;
  };

  /// A hash of the policies' paths, the administrator's texts and the program's stamp, which stands for the
  /// version of this format too.
  std::uint64_t key = 0;
  std::size_t bytes = 0;
  flat::List<Answer> answers;
  flat::List<Stage> stages;
  flat::List<File> files;
};

/// Maps the file, or else fresh memory. A compiled policy points into the built-in one by distance, so that
/// distance is always the same. Null if the place is taken.
std::shared_ptr<std::byte> map_copy(std::size_t bytes, const Descriptor& file, const Layers& fixed) {
  constexpr std::uintptr_t kDistance = std::uintptr_t{1} << 33U;
  const auto builtin = reinterpret_cast<std::uintptr_t>(fixed.trusted().parts.front().unit);
  const std::uintptr_t address = builtin - builtin % static_cast<std::uintptr_t>(getpagesize()) + kDistance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is there yet
  void* const wanted = reinterpret_cast<void*>(address);
  void* const start = file ? mmap(wanted, bytes, PROT_READ, MAP_PRIVATE, file.get(), 0)
                           : mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  const std::shared_ptr<std::byte> memory(static_cast<std::byte*>(start),
                                          [bytes](void* all) { munmap(all, bytes); });
  return start == wanted ? memory : nullptr;
}

/// False, and `layers` stays as it is, if there is no copy or it is out of date.
bool add_copy(Layers& layers, const std::string& path, std::uint64_t key, const Host& host) {
  const Descriptor file = open_file(path, O_RDONLY | O_NOFOLLOW);
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0 || std::cmp_less(status.st_size, sizeof(Copy))) return false;
  const auto bytes = static_cast<std::size_t>(status.st_size);
  const std::shared_ptr<std::byte> memory = map_copy(bytes, file, layers);
  if (!memory) return false;
  const Copy& copy = *reinterpret_cast<const Copy*>(memory.get());
  const auto still_holds = [&](const Copy::Answer& answer) {
    return answer_to(answer.question, std::string(answer.subject.view()), host) == answer.digest;
  };
  if (copy.key != key || copy.bytes != bytes || copy.stages.empty() ||
      !std::all_of(copy.answers.begin(), copy.answers.end(), still_holds))
    return false;

  const auto layer_of = [](const auto& item) { return item.is_of_project ? Layer::project : Layer::user; };
  const Policy fixed = layers.trusted();
  layers.stages.clear();
  for (const Copy::Stage& stage : copy.stages) {
    Policy policy = fixed;
    for (const Copy::Part& part : stage.parts) {
      policy.parts.push_back({part.unit.begin(), layer_of(part), part.nearness,
                              std::string(part.folder.view()), std::shared_ptr<flat::Arena>(memory, nullptr),
                              part.is_trusted});
    }
    layers.stages.push_back({std::move(policy), std::string(stage.untrusted.view()), stage.declares});
  }
  for (const Copy::File& one : copy.files)
    layers.files.push_back(
        {std::string(one.path.view()), layer_of(one), one.nearness, one.trust, {.digest = one.digest}});
  return true;
}

Copy copy_of(const Layers& layers, const WatchedHost& host, flat::Arena& arena) {
  std::vector<Copy::Answer> answers;
  answers.reserve(host.answers.size());
  for (const auto& [question, digest] : host.answers)
    answers.push_back({question.first, arena.text(question.second), digest});
  std::vector<Copy::Stage> stages;
  for (const Layers::Stage& stage : layers.stages) {
    std::vector<Copy::Part> parts;
    for (const Policy::Part& part : stage.policy.parts) {
      if (part.layer < Layer::user) continue;
      parts.push_back({{part.unit, 1},
                       arena.text(part.folder),
                       part.layer == Layer::project,
                       part.is_trusted,
                       part.nearness});
    }
    stages.push_back({arena.list(parts), arena.text(stage.untrusted), stage.declares});
  }
  std::vector<Copy::File> files;
  for (const PolicyFile& file : layers.files) {
    if (file.layer < Layer::user) continue;
    files.push_back(
        {arena.text(file.path), file.layer == Layer::project, file.nearness, file.trust, file.loaded.digest});
  }
  return {.answers = arena.list(answers), .stages = arena.list(stages), .files = arena.list(files)};
}

/// An arena with the memory that it fills.
struct Draft {
  explicit Draft(std::shared_ptr<std::byte> start) : memory(std::move(start)) {}

  std::shared_ptr<std::byte> memory;
  flat::Arena arena{{memory.get() + sizeof(Copy), kMaxBytes - sizeof(Copy)}};
};

/// A copy that cannot be written, as in an agent's sandbox, only costs time.
void write_copy(const std::string& path, std::uint64_t key, const Layers& layers, const WatchedHost& host,
                Draft& draft) {
  Copy& copy = *new (draft.memory.get()) Copy(copy_of(layers, host, draft.arena));
  copy.key = key;
  copy.bytes = static_cast<std::size_t>(draft.arena.end() - draft.memory.get());
  try {
    replace_file(path, {reinterpret_cast<const char*>(&copy), copy.bytes}, kPrivateFile);
  } catch (const std::system_error&) {
    return;
  }
}

std::string cache_folder(const Host& host) { return state_folder(host) + "/compiled"; }

}  // namespace

Layers cached_layers(const std::vector<std::string>& folders, const Host& host, FileTime now) {
  Layers layers = fixed_layers(folders, host);
  std::vector<NearerPolicy> policies = nearer_policies(folders, host);
  // A policy can point into the administrator's declarations, which have no fixed place.
  if (policies.empty() || std::ranges::any_of(layers.files, &PolicyFile::declares)) {
    add_policies(layers, policies, host);
    return layers;
  }

  const std::string program = host.own_program();
  std::string name = program + '\0' + host.home();
  for (const auto& [request, needs_trust] : policies)
    name += '\0' + std::to_string(request.nearness) + (needs_trust ? "?" : "!") + request.path;
  const std::string path = join_path(cache_folder(host), std::to_string(quick_hash(name)));
  for (const PolicyFile& file : layers.files) name += '\0' + std::to_string(file.loaded.digest);
  const std::uint64_t key = quick_hash(name, stamp_of(program));
  if (add_copy(layers, path, key, host)) return layers;

  const auto memory = map_copy(kMaxBytes, Descriptor(), layers);
  if (!memory) return load_layers(folders, host);
  const auto draft = std::make_shared<Draft>(memory);
  for (NearerPolicy& policy : policies) policy.request.arena = {draft, &draft->arena};
  try {
    const WatchedHost watched(host);
    add_policies(layers, policies, watched);
    // An upgrade may have replaced this program since it started.
    const FileTime latest = std::max(watched.latest, host.times(program).changed);
    if (now - latest >= kSettled && std::ranges::none_of(layers.files, &PolicyFile::is_broken))
      write_copy(path, key, layers, watched, *draft);
    return layers;
  } catch (const std::bad_alloc&) {
    return load_layers(folders, host);
  }
}

void expire_cached_layers(const Host& host, std::time_t now) {
  constexpr std::time_t kLifetime = 7 * kDay;
  remove_files_before(now - kLifetime, cache_folder(host), host);
}

}  // namespace seatbelt
