# Embeds policies/starters, from which `seatbelt init` writes a project's first policy.
file(GLOB starter_files CONFIGURE_DEPENDS policies/starters/*.seatbelt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${starter_files})
set(starter_texts "")
foreach(starter ${starter_files})
  file(READ ${starter} text)
  string(APPEND starter_texts "      R\"starter(${text})starter\",\n")
endforeach()
file(CONFIGURE OUTPUT starters.cpp @ONLY CONTENT [[
#include "authoring/starter.hpp"

namespace seatbelt {

std::span<const std::string_view> starters() {
  static constexpr std::string_view kTexts[] = {
@starter_texts@  };
  return kTexts;
}

}  // namespace seatbelt
]])
target_sources(seatbelt_authoring PRIVATE ${PROJECT_BINARY_DIR}/starters.cpp)
