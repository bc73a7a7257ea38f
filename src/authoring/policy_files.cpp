#include "authoring/policy_files.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "host/files.hpp"
#include "host/places.hpp"
#include "host/repository.hpp"
#include "host/system_host.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

namespace fs = std::filesystem;

std::vector<std::string> policies_below(const std::string& folder) {
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied), end;
       at != end; ++at) {
    const std::string name = at->path().filename();
    std::error_code ignored;
    if (!at->is_directory(ignored)) {
      if (name.ends_with(kProjectPolicyName)) found.push_back(at->path());
    } else if (name.starts_with('.') || name == "node_modules" || fs::exists(at->path() / ".git", ignored)) {
      at.disable_recursion_pending();
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> find_policy_files(const std::vector<std::string>& paths) {
  const std::string here = working_folder();
  const std::vector<std::string> roots =
      paths.empty() ? std::vector{repository_root(here, SystemHost()).value_or(here)} : paths;
  std::vector<std::string> files;
  for (const std::string& typed : roots) {
    const std::string path = absolute_path(typed);
    if (!fs::exists(path)) throw std::runtime_error(cited(typed) + " does not exist");
    const std::vector<std::string> found = fs::is_directory(path) ? policies_below(path) : std::vector{path};
    if (found.empty())
      throw std::runtime_error(cited(typed) + " holds no .seatbelt file; `seatbelt init` writes one");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

std::string shown_path(const std::string& path) {
  const std::string here = working_folder();
  return path != here && is_within(path, here)
             ? std::string(trim(std::string_view(path).substr(here.size()), "/"))
             : path;
}

std::string render_here(const Diagnostic& diagnostic) {
  const std::string& path = diagnostic.source->path;
  return render(diagnostic).replace(0, printable(path).size(), printable(shown_path(path)));
}

}  // namespace seatbelt
