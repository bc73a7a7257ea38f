// libFuzzer entry: any bytes, as each kind of file in which a program's place is looked up.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/settings_file.hpp"
#include "host/memory_host.hpp"
#include "host/ssh_config.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  using enum SettingsFormat;
  const std::string bytes(data, data + size);
  const std::vector<std::vector<std::string>> paths{
      {}, {"*"}, {"*", "*"}, {"contexts", "*", "name=*", "context", "*"}};
  for (const SettingsFormat format : {yaml, json, toml, ini, env, text}) {
    for (const std::vector<std::string>& path : paths) look_up(format, bytes, path);
  }
  // The file may include itself.
  MemoryHost host;
  host.add_file(host.home() + "/.ssh/config", bytes);
  ssh_setting(bytes, "db", "hostname", host);
  return 0;
}
