#include "languages/process.hpp"

#include <string>

#include "effect/limits.hpp"
#include "languages/cursor.hpp"

namespace seatbelt::languages {

Nesting::Nesting(unsigned& depth) : depth_(depth) {
  if (depth >= kMaxNesting) {
    throw LimitExceeded("The code is nested more than " + std::to_string(kMaxNesting) + " levels deep.");
  }
  ++depth;
}

void Budget::spend(std::size_t bytes) {
  constexpr std::size_t kStep = 128;
  spent_ += kStep + bytes;
  if (spent_ > kBytes) throw LimitExceeded("The code takes too many steps to follow.");
}

Value format_printf(std::span<const Value> values, FlowGraph& flows) {
  Value text = values.front().with("");
  std::size_t next = 1;
  for (Cursor format{values.front().pattern}; !format.done();) {
    text.pattern += format.take_until_any("%");
    if (format.skip("%%")) {
      text.pattern += '%';
    } else if (format.skip("%")) {
      if (format.peek() == '(') format.take_delimited();
      format.skip_any("0123456789.-+#");
      format.take(1);
      flows.append(text, next < values.size() ? values[next++] : Value::unknown());
    }
  }
  for (const Value& unused : values.subspan(next)) text.flow = flows.merge(text.flow, unused.flow);
  return text;
}

}  // namespace seatbelt::languages
