// The real machine.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "host/git.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// Remembers the kind of each path, the target of each link and git's answers, so it does not see
/// later changes to those. Make a new one to look again.
class SystemHost : public Host {
 public:
  FileKind kind(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  FileTimes times(const std::string& path) const override;
  FileText read(const std::string& path, std::size_t max_bytes) const override;
  std::string read_part(const std::string& path, std::size_t offset, std::size_t bytes) const override;
  std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const override;
  bool decompress(std::string_view program, const std::string& path,
                  const std::function<bool(std::string)>& visit) const override;
  std::optional<std::string> variable(std::string_view name) const override;
  /// HOME, or else the account's entry in /etc/passwd. Throws std::runtime_error if there is neither.
  std::vector<std::string> environment() const override;
  std::string home() const override;
  std::string own_program() const override;
  std::optional<std::vector<GitEntry>> git_status(const std::string& path) const override;
  std::optional<std::string> ask_git(const std::string& root,
                                     const std::vector<std::string>& arguments) const override;
  bool is_tracked(const std::string& path) const override;
  bool is_ignored(const std::string& path) const override;
  std::optional<std::string> git_setting(const std::string& folder, const std::string& key) const override;

 private:
  mutable std::unordered_map<std::string, FileKind> kinds_;
  mutable std::map<std::string, std::optional<std::string>> links_;
  mutable std::map<std::string, git::Settings> git_settings_;
  mutable std::map<std::string, std::optional<std::vector<GitEntry>>> statuses_;
  mutable std::map<std::string, std::optional<std::string>> answers_;
  mutable std::map<std::string, bool> ignored_;
  mutable std::string home_;
};

}  // namespace seatbelt
