# Writes embedded.hpp, which holds the text files that the program carries.
set(embedded_constants "")

# Defines the constant `name` as the text of one file, or as an array for the files that fit a glob.
function(seatbelt_embed name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  if(pattern MATCHES "[*]")
    string(APPEND name "[]")
  endif()
  string(APPEND embedded_constants "inline constexpr std::string_view ${name}{")
  foreach(file ${files})
    file(READ ${file} text)
    string(APPEND embedded_constants "R\"embedded(${text})embedded\",")
  endforeach()
  set(embedded_constants "${embedded_constants}};\n" PARENT_SCOPE)
endfunction()

seatbelt_embed(kStarters policies/starters/*.seatbelt)
seatbelt_embed(kOpenCodePlugin src/agents/opencode_plugin.mjs)
seatbelt_embed(kDoorScript src/agents/door.sh)
seatbelt_embed(kReportPage src/audit/report.html)
seatbelt_embed(kReportStyle src/audit/report.css)
seatbelt_embed(kReportScript src/audit/report.js)

file(CONFIGURE OUTPUT generated/embedded.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace seatbelt::embedded {
inline constexpr std::string_view kVersion{"@PROJECT_VERSION@"};
@embedded_constants@}
]])
