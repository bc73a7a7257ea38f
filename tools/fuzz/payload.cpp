// libFuzzer entry: any bytes are either read as a payload or refused, and every reply is valid JSON.
// tests/agents/payloads/ seeds it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "agents/protocol.hpp"
#include "base/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    const Payload payload = read_payload(text);
    if (payload.event != Event::other && !payload.call.folder.starts_with('/')) std::abort();
    const Reply reply = reply_to(payload, {.decision = Decision::deny, .reason = std::string(text)});
    if (payload.event == Event::before_tool && reply.status == 0 && !Json::parse(reply.out)) std::abort();
  } catch (const UnreadablePayload&) {
    return 0;
  }
  return 0;
}
