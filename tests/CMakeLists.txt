find_package(Catch2 REQUIRED)

# The tests' own code is not worth the time that optimising it takes.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC seatbelt_core Catch2::Catch2)
target_precompile_headers(test_support PRIVATE ../cmake/precompiled.hpp support/catch.hpp)
set_source_files_properties(support/main.cpp support/folders.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/folders.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")

if(CMAKE_CROSSCOMPILING_EMULATOR)
  # qemu-user has no Landlock, and does not hand ignored signals on to the programs that it starts.
  set(launcher_filter --filenames-as-tags "~[#confinement_test]" "~the launcher is invisible")
  # These set a ulimit, which meets the emulator instead of the program.
  set(end_to_end_filter "~a stack overflow is*" "~exhausted memory is*" "~a large expansion asks*" "~too much code asks*")
  # Emulated, its largest scripts pass the time limit.
  set(guard_filter "~padding other code*")
endif()

# One test program for each folder here; all but the last two mirror a folder of src/.
foreach(folder base host policy secrets analysis agents audit classifier launcher guard authoring project end_to_end)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support seatbelt_library)
  target_precompile_headers(${folder}_tests REUSE_FROM test_support)
  add_test(NAME ${folder} COMMAND ${folder}_tests ${${folder}_filter})
endforeach()
# These run the program itself.
add_dependencies(classifier_tests seatbelt)
add_dependencies(launcher_tests seatbelt)
add_dependencies(end_to_end_tests seatbelt)
