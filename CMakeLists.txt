cmake_minimum_required(VERSION 3.25)
project(seatbelt VERSION 0.1.0 DESCRIPTION "Judges each tool call of a coding agent before it runs" LANGUAGES C CXX ASM)

option(SEATBELT_TESTS "Build the tests" ON)
set(SEATBELT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The hook's code runs once, from cold pages, so the larger code of -O3 only makes it slower.
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-ffunction-sections -fdata-sections)
if(SEATBELT_SANITIZE)
  add_compile_options(-fsanitize=${SEATBELT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SEATBELT_SANITIZE})
endif()

include(cmake/Dependencies.cmake)

add_library(seatbelt_settings INTERFACE)
target_include_directories(seatbelt_settings INTERFACE src ${PROJECT_SOURCE_DIR})
target_compile_options(seatbelt_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -Werror>
  # When optimising, GCC 12 reports faults inside std::string and std::optional that are not there.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
target_link_libraries(seatbelt_settings INTERFACE fmt::fmt-header-only nlohmann_json::nlohmann_json)

# One library for each folder of src/. A folder may use only the libraries that it names here.
function(seatbelt_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(seatbelt_${name} STATIC ${sources})
  target_link_libraries(seatbelt_${name} PUBLIC seatbelt_settings ${ARGN})
endfunction()

seatbelt_module(text md)
seatbelt_module(effect seatbelt_text)
seatbelt_module(host seatbelt_effect re2)
seatbelt_module(lang seatbelt_effect taocpp::pegtl)
seatbelt_module(engine seatbelt_lang seatbelt_host)
seatbelt_module(builtin seatbelt_engine)
seatbelt_module(machine seatbelt_host)
seatbelt_module(shell seatbelt_machine tree_sitter)
seatbelt_module(languages seatbelt_machine seatbelt_engine tree_sitter)
seatbelt_module(commands seatbelt_shell seatbelt_languages)
seatbelt_module(agents seatbelt_host)
seatbelt_module(audit seatbelt_builtin seatbelt_agents)
seatbelt_module(classifier seatbelt_audit seatbelt_machine)
seatbelt_module(guard seatbelt_commands seatbelt_builtin seatbelt_classifier)
seatbelt_module(authoring seatbelt_guard)
seatbelt_module(cli seatbelt_authoring CLI11::CLI11)

include(cmake/Builtin.cmake)
include(cmake/Starters.cmake)
include(cmake/Program.cmake)
include(cmake/Packaging.cmake)

if(SEATBELT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/Fuzzers.cmake)
endif()
