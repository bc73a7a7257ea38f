#include "tests/support/folders.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace seatbelt::testing {

std::string source_path(std::string_view relative) { return std::string(SOURCE_FOLDER "/").append(relative); }

std::string build_path(std::string_view relative) { return std::string(BUILD_FOLDER "/").append(relative); }

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

ScratchFolder::ScratchFolder() : root_(build_path("scratch-XXXXXX")) {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::path(std::string_view relative) const { return (root_ + "/").append(relative); }

std::string ScratchFolder::write(std::string_view relative, std::string_view text) const {
  std::string file = path(relative);
  std::filesystem::create_directories(std::filesystem::path(file).parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

}  // namespace seatbelt::testing
