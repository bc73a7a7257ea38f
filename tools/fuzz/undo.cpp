// libFuzzer entry: any bytes, as an entry of the undo store, are either read or refused.
// Nothing is restored, since the paths in an entry are the fuzzer's.
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "host/files.hpp"
#include "undo/store.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  const Descriptor file(memfd_create("entry", 0)), copy(memfd_create("copy", 0));
  write_all(file.get(), std::string(data, data + size));
  try {
    const undo::EntryReader reader({.file = "/dev/fd/" + std::to_string(file.get()), .size = size});
    for (const undo::Item& item : reader.items()) {
      if (item.offset > size || item.size > size - item.offset || !item.path.starts_with('/')) std::abort();
      reader.has_same_bytes(item, file);
      if (!reader.copy_bytes(item, copy)) std::abort();
    }
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
