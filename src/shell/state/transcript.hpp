// What has been written to pipes and substitutions, along every path through the code.
#pragma once

#include <cstdint>
#include <vector>

#include "effect/flow.hpp"
#include "effect/value.hpp"

namespace seatbelt::bash {

class Transcript {
 public:
  /// The end of what one path has written.
  using Mark = std::uint32_t;
  /// A pipe or substitution. They nest, and each is named by its depth.
  using Capture = std::uint32_t;
  static constexpr Capture kEveryCapture = ~Capture{0};

  struct Opened {
    Capture capture = 0;
    Mark start = 0;
    std::size_t size = 0;
  };

  Mark write(Mark end, Capture capture, Value text);
  Mark join(Mark a, Mark b);

  Opened open(Mark start);
  /// The texts that the capture may have got. More than `most` become two: every piece in order with
  /// a hole after them, then a hole alone. Moves `end` back if no outer capture needs what was written.
  std::vector<Value> close(const Opened& opened, Mark& end, std::size_t most, FlowGraph& flows);

 private:
  /// Text after one earlier node, or the meeting of two.
  struct Node {
    Mark previous = 0;
    Mark other = 0;
    Capture capture = 0;
    Value text;
  };
  const Node& node(Mark mark) const { return nodes_[mark - 1]; }
  std::vector<std::size_t> count_paths(const Opened& opened, Mark end, std::size_t most) const;
  void append(Value& text, Mark mark, Capture capture, FlowGraph& flows) const;
  std::vector<Value> each_path(const Opened& opened, Mark end, FlowGraph& flows) const;

  std::vector<Node> nodes_;
  Capture depth_ = 0;
};

}  // namespace seatbelt::bash
