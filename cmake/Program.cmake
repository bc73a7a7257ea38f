# The program, and the list of its subcommands: src/cli/commands/NAME.cpp defines NAME_subcommand().
file(GLOB subcommand_sources CONFIGURE_DEPENDS src/cli/commands/*.cpp)
set(declarations "")
set(calls "")
foreach(source ${subcommand_sources})
  cmake_path(GET source STEM name)
  string(APPEND declarations "Subcommand ${name}_subcommand();\n")
  string(APPEND calls "      ${name}_subcommand(),\n")
endforeach()
file(CONFIGURE OUTPUT subcommands.cpp @ONLY CONTENT [[
#include "cli/subcommand.hpp"

namespace seatbelt {

@declarations@
std::vector<Subcommand> subcommands() {
  return {
@calls@  };
}

}  // namespace seatbelt
]])
target_sources(seatbelt_cli PRIVATE ${PROJECT_BINARY_DIR}/subcommands.cpp)
set_source_files_properties(src/cli/about.cpp PROPERTIES COMPILE_DEFINITIONS
  "SEATBELT_VERSION=\"${PROJECT_VERSION}\";SEATBELT_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")

add_executable(seatbelt src/main.cpp)
target_link_libraries(seatbelt PRIVATE seatbelt_cli)
if(APPLE)
  target_link_options(seatbelt PRIVATE LINKER:-dead_strip)
else()
  target_link_options(seatbelt PRIVATE LINKER:--gc-sections)
  # Loading shared libraries would take longer than judging a call.
  if(NOT SEATBELT_SANITIZE)
    target_link_options(seatbelt PRIVATE -static LINKER:--eh-frame-hdr LINKER:-T,${PROJECT_BINARY_DIR}/hook-order.ld)
    # tools/order-hook-code writes the list.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/hook-order.txt)
    set_property(TARGET seatbelt PROPERTY LINK_DEPENDS ${PROJECT_BINARY_DIR}/hook-order.ld)
    file(READ cmake/hook-order.txt hook_functions)
    string(REGEX REPLACE "([^\n]+)" "*(.text.\\1)" hook_sections "${hook_functions}")
    file(CONFIGURE OUTPUT hook-order.ld CONTENT "SECTIONS { .text.hook : {\n${hook_sections}} } INSERT BEFORE .text;")
    # The linker's small writes leave the file in the page cache in small pieces, which are slower to map.
    add_custom_command(TARGET seatbelt POST_BUILD
      COMMAND cp seatbelt seatbelt.whole COMMAND mv seatbelt.whole seatbelt)
  endif()
endif()
