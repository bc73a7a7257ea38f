// The sets of files that are known by what they hold.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "policy/judge/membership.hpp"
#include "secrets/exposure.hpp"

namespace seatbelt {

class Contents {
 public:
  /// The sets that it answers for.
  static constexpr Flags<ComputedSet> kSets{ComputedSet::with_credential, ComputedSet::with_new_credential,
                                            ComputedSet::only_credential, ComputedSet::without_values,
                                            ComputedSet::without_secrets, ComputedSet::untracked,
                                            ComputedSet::uncommitted};

  explicit Contents(Membership& membership) : membership_(membership) {}

  /// `maybe` for a file that cannot be looked at.
  Truth contains(ComputedSet set, const Subject& subject);

 private:
  struct Findings {
    std::vector<std::string> credentials;
    /// Some of the file was not searched.
    bool is_partial = false;
  };

  const Findings& findings(const Subject& file);
  bool has_new_credential(const Subject& file);
  bool is_only_credential(const std::string& path) const;
  /// What the effect would show of the file.
  Exposure exposure(const Subject& file) const;

  Membership& membership_;
  Facts& facts_ = membership_.facts();
  const Host& host_ = facts_.query().host;
  Detector detector_{facts_.policy()};
  std::map<std::string, Findings> findings_;
  std::size_t bytes_searched_ = 0;
};

}  // namespace seatbelt
