# `cmake --install`, and the .deb and .tar.gz packages that `cpack` makes.
include(GNUInstallDirs)

# Installs what the program prints for the given arguments.
function(seatbelt_install_output file destination)
  add_custom_command(TARGET seatbelt POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory share
    COMMAND seatbelt ${ARGN} > share/${file})
  install(FILES ${PROJECT_BINARY_DIR}/share/${file} DESTINATION ${destination})
endfunction()

install(TARGETS seatbelt)
install(FILES README.md CHANGELOG.md TYPE DOC)
# tools/release gathers it.
install(FILES ${PROJECT_BINARY_DIR}/NOTICES TYPE DOC OPTIONAL)
install(DIRECTORY docs data policies/examples TYPE DOC)
seatbelt_install_output(seatbelt.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
seatbelt_install_output(seatbelt ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completions bash)
seatbelt_install_output(_seatbelt ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completions zsh)
seatbelt_install_output(seatbelt.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completions fish)

set(CPACK_GENERATOR DEB TGZ)
string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The seatbelt maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "curl, git")
include(CPack)
