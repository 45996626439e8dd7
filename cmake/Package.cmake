# The shared library, the files that the binary generates, `cmake --install`, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The interface's functions pull the rest of what they need out of the static library.
add_library(loopgp_shared SHARED apps/library/option_table.c apps/library/options.c apps/library/results.c
                                 apps/library/stepping.c)
target_link_libraries(loopgp_shared PRIVATE loopgp_core)
target_include_directories(loopgp_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(loopgp_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(loopgp_shared PROPERTIES OUTPUT_NAME loopgp EXPORT_NAME loopgp VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(loopgp loopgp_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_target(product ALL)
add_dependencies(product loopgp loopgp_shared)

# Installs what `loopgp ARGN` prints as `path` in the data folder.
function(install_printed path)
  get_filename_component(folder ${path} DIRECTORY)
  string(MAKE_C_IDENTIFIER "print_${path}" target)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${file} COMMAND loopgp ${ARGN} > ${file} DEPENDS loopgp)
  add_custom_target(${target} DEPENDS ${file})
  add_dependencies(product ${target})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_printed(man/man1/loopgp.1 manual)
  install_printed(bash-completion/completions/loopgp completions bash)
  install_printed(zsh/vendor-completions/_loopgp completions zsh)
  install_printed(fish/vendor_completions.d/loopgp.fish completions fish)
endif()

install(TARGETS loopgp)
install(TARGETS loopgp_shared EXPORT loopgp)
install(FILES include/loopgp.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY editors/nvim editors/vim editors/emacs DESTINATION ${CMAKE_INSTALL_DATADIR}/loopgp/editors)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/loopgp)
install(EXPORT loopgp NAMESPACE loopgp:: FILE loopgpConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(loopgpConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/loopgpConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that the tree can be installed under any prefix.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/loopgp.pc.in loopgp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/loopgp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the loopgp authors")
set(CPACK_PACKAGE_DESCRIPTION "loopgp restructures the loop nests of a C file and parallelizes them in OpenMP,
with the same results bit for bit. This package has the command and the library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler")
# Parsing also needs the headers of clang and of the C library, which no shared library asks for.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6-dev | libc-dev")
if(LIBCLANG_INCLUDE_DIR MATCHES "llvm-([0-9]+)")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-common-${CMAKE_MATCH_1}-dev")
endif()
include(CPack)
