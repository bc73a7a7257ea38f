// Whether a search such as `grep -r` would print from a file. The only user of RE2.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "effect/selection.hpp"

namespace re2 {
class RE2;
}

namespace seatbelt {

class LineSearch {
 public:
  /// Compiles only the expressions that are more than plain text.
  explicit LineSearch(const Selection& selection);

  /// An expression that RE2 cannot stand in for counts as matching.
  bool matches(std::string_view text) const;
  /// False if `matches` may hold for more than the search would print.
  bool is_exact() const { return is_exact_; }

 private:
  bool ignores_case_;
  bool is_exact_ = true;
  std::vector<std::string> plain_;
  std::vector<std::shared_ptr<const re2::RE2>> compiled_;
};

}  // namespace seatbelt
