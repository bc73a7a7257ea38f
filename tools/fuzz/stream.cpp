// libFuzzer entry: any bytes, as a command's output that arrives in pieces. What holds no secret comes out
// as it went in, and a known value never comes out.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "policy/rules/policy.hpp"
#include "secrets/stream_filter.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  static const Policy policy = builtin_policy();
  static const std::vector<SecretValue> values{{"correct horse 4 battery", "password"}};
  static const Detector detector = [] {
    Detector knowing(policy);
    knowing.add_value(values[0].text, values[0].kind);
    return knowing;
  }();
  if (size == 0) return 0;
  const std::string text = replace_all(std::string(data, data + size), "\x01", values[0].text);
  const std::size_t piece = 1 + (data[0] * size) % 97;

  StreamFilter filter(detector, values);
  std::string shown;
  for (std::size_t at = 0; at < text.size(); at += piece) shown += filter.pass(text.substr(at, piece));
  shown += filter.flush();
  if (contains(shown, values[0].text) || (filter.kinds().empty() && shown != text)) std::abort();
  return 0;
}
