# The program.
add_executable(seatbelt src/main.cpp)
target_link_libraries(seatbelt PRIVATE seatbelt_library)
if(APPLE)
  target_link_options(seatbelt PRIVATE LINKER:-dead_strip)
else()
  target_link_options(seatbelt PRIVATE LINKER:--gc-sections)
  if(SEATBELT_STATIC)
    target_link_options(seatbelt PRIVATE -static LINKER:--eh-frame-hdr LINKER:-T,${PROJECT_BINARY_DIR}/hook-order.ld)
    # tools/order-hook-code writes the list.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/hook-order.txt)
    set_property(TARGET seatbelt PROPERTY LINK_DEPENDS ${PROJECT_BINARY_DIR}/hook-order.ld)
    file(READ cmake/hook-order.txt hook_functions)
    string(REGEX REPLACE "([^\n]+)" "*(.text.\\1)" hook_sections "${hook_functions}")
    # What runs before main.cpp asks for huge pages is cached in small ones, so it is kept apart.
    set(start_sections "*crt*.o(.text*) *main.cpp.o(.text.startup*) *libc.a:*(.text .text.*)\n. = ALIGN(2M);\n*libmd.a:sha2.o(.text*)")
    file(CONFIGURE OUTPUT hook-order.ld
      CONTENT "SECTIONS { .text.hook : {\n${start_sections}\n${hook_sections}} } INSERT BEFORE .text;")
  endif()
endif()
