// A machine described in a few lines, for policy examples and for tests.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "host/host.hpp"

namespace seatbelt {

class MemoryHost : public Host {
 public:
  static constexpr std::string_view kHome = "/home/dev";
  static constexpr std::string_view kProject = "/home/dev/project";

  /// A home, /tmp, and at kProject an empty repository on branch `main`.
  MemoryHost();

  // Paths may start with `~/` or be relative to kProject. Missing parents are made.
  MemoryHost& add_file(std::string_view path, std::string text = {});
  MemoryHost& add_folder(std::string_view path);
  MemoryHost& add_link(std::string_view path, std::string target);
  /// Files count as committed unless marked by one of these two.
  MemoryHost& mark_uncommitted(std::string_view path);
  MemoryHost& mark_ignored(std::string_view path);
  MemoryHost& set_branch(std::string_view branch);
  MemoryHost& set_variable(std::string name, std::string value);
  MemoryHost& set_git_setting(std::string key, std::string value);

  FileKind kind(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  bool may_have_links() const override;
  FileText read(const std::string& path, std::size_t max_bytes) const override;
  std::string read_part(const std::string& path, std::size_t offset, std::size_t bytes) const override;
  std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const override;
  /// So long that no verdict depends on the machine's speed.
  std::chrono::milliseconds patience() const override { return std::chrono::hours(1); }
  std::optional<std::string> variable(std::string_view name) const override;
  std::vector<std::string> environment() const override;
  std::string home() const override { return std::string(kHome); }
  std::string own_program() const override { return "/usr/local/bin/seatbelt"; }
  std::optional<std::vector<GitEntry>> git_status(const std::string& path) const override;
  bool is_tracked(const std::string& path) const override;
  bool is_ignored(const std::string& path) const override;
  std::optional<std::string> git_setting(const std::string& folder, const std::string& key) const override;

  static std::string absolute(std::string_view path);

 private:
  struct Entry {
    FileKind kind = FileKind::folder;
    /// A file's contents or a link's target.
    std::string text;
  };
  MemoryHost& add(std::string_view path, Entry entry);
  const Entry* find(const std::string& path, bool follow) const;

  std::map<std::string, Entry> entries_;
  std::set<std::string> uncommitted_, ignored_;
  std::map<std::string, std::string, std::less<>> variables_, git_settings_;
};

}  // namespace seatbelt
