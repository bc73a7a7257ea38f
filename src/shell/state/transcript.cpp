#include "shell/state/transcript.hpp"

#include <algorithm>
#include <utility>

namespace seatbelt::bash {

Transcript::Mark Transcript::write(Mark end, Capture capture, Value text) {
  if (depth_ == 0) return end;
  nodes_.push_back({end, end, capture, std::move(text)});
  return static_cast<Mark>(nodes_.size());
}

Transcript::Mark Transcript::join(Mark a, Mark b) {
  if (a == b) return a;
  nodes_.push_back({a, b, kEveryCapture});
  return static_cast<Mark>(nodes_.size());
}

Transcript::Opened Transcript::open(Mark start) { return {++depth_, start, nodes_.size()}; }

/// For each node since the opening, the number of paths from it to the end. The first is for the start.
std::vector<std::size_t> Transcript::count_paths(const Opened& opened, Mark end, std::size_t most) const {
  std::vector<std::size_t> paths(nodes_.size() - opened.size + 1);
  const auto count = [&](Mark mark) -> auto& { return paths[mark > opened.size ? mark - opened.size : 0]; };
  count(end) = 1;
  for (Mark mark = end; mark > opened.size; --mark) {
    const std::size_t through = std::min(count(mark), most + 1);
    count(node(mark).previous) += through;
    if (node(mark).other != node(mark).previous) count(node(mark).other) += through;
  }
  return paths;
}

void Transcript::append(Value& text, Mark mark, Capture capture, FlowGraph& flows) const {
  if (node(mark).capture == capture || node(mark).capture == kEveryCapture)
    flows.append(text, node(mark).text);
}

std::vector<Value> Transcript::each_path(const Opened& opened, Mark end, FlowGraph& flows) const {
  std::vector<Value> texts;
  std::vector<Mark> path;
  for (std::vector<std::pair<Mark, std::size_t>> forks{{end, 0}}; !forks.empty();) {
    auto [mark, length] = forks.back();
    forks.pop_back();
    for (path.resize(length); mark > opened.size; mark = node(mark).previous) {
      path.push_back(mark);
      if (node(mark).other != node(mark).previous) forks.emplace_back(node(mark).other, path.size());
    }
    Value text;
    std::for_each(path.rbegin(), path.rend(), [&](Mark step) { append(text, step, opened.capture, flows); });
    const auto twin =
        std::find_if(texts.begin(), texts.end(), [&](auto& v) { return v.pattern == text.pattern; });
    if (twin == texts.end()) {
      texts.push_back(std::move(text));
    } else {
      twin->flow = flows.merge(twin->flow, text.flow);
    }
  }
  return texts;
}

std::vector<Value> Transcript::close(const Opened& opened, Mark& end, std::size_t most, FlowGraph& flows) {
  --depth_;
  const std::vector<std::size_t> paths = count_paths(opened, end, most);
  std::vector<Value> texts;
  if (paths[0] <= most) {
    texts = each_path(opened, end, flows);
  } else {
    Value all;
    for (auto mark = static_cast<Mark>(opened.size + 1); mark <= end; ++mark) {
      if (paths[mark - opened.size] > 0) append(all, mark, opened.capture, flows);
    }
    flows.append(all, Value::unknown());
    texts = {all, Value::unknown(all.flow)};
  }
  const auto is_outer = [&](const Node& written) { return written.capture < opened.capture; };
  if (std::none_of(nodes_.begin() + static_cast<std::ptrdiff_t>(opened.size), nodes_.end(), is_outer)) {
    nodes_.resize(opened.size);
    end = opened.start;
  }
  return texts;
}

}  // namespace seatbelt::bash
