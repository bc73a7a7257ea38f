find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC seatbelt_host Catch2::Catch2)
set_source_files_properties(support/folders.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")

# One test program for each folder here; all but the last two mirror a folder of src/.
function(seatbelt_tests folder library)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${library} ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

foreach(module text host lang machine agents audit classifier guard authoring)
  seatbelt_tests(${module} seatbelt_${module})
endforeach()
foreach(module engine shell languages commands)
  seatbelt_tests(${module} seatbelt_commands seatbelt_builtin)
endforeach()
seatbelt_tests(policies seatbelt_authoring)
seatbelt_tests(end_to_end seatbelt_host)
# These two run the program itself.
add_dependencies(classifier_tests seatbelt)
add_dependencies(end_to_end_tests seatbelt)
