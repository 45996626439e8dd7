pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Every tests/FOLDER/test_NAME.c is a cmocka program, linked with whatever it uses of tests/support/.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC loopgp_core PkgConfig::CMOCKA)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${unit_tests})
  string(REGEX REPLACE "^(apps/|)(.*)/test_(.*)\\.c$" "\\2_\\3" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "unit;sanitize")
endforeach()

# Every tests/FOLDER/test_NAME.py is a unittest module that drives the binary named by $LOOPGP.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB_RECURSE script_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script ${script_tests})
  string(REGEX REPLACE "^(apps/|)(.*)/test_(.*)\\.py$" "\\2_\\3_e2e" name ${script})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest tests/${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS e2e ENVIRONMENT "LOOPGP=${PROJECT_BINARY_DIR}/loopgp")
endforeach()

# Under sanitizers a full search is slow, so .ci/run takes the unit tests and these, which search little.
set_property(TEST cli_files_e2e cli_usage_e2e driver_reasons_e2e report_reports_e2e emit_guard_e2e
                  emit_guard_rows_e2e emit_hazards_e2e emit_loops_e2e emit_text_e2e emit_unroll_e2e loopir_lift_e2e
                  lsp_protocol_e2e random_found_e2e research_headroom_e2e target_simulate_e2e
                  gp_starts_e2e
             APPEND PROPERTY LABELS sanitize)

# The tool behind the random tests; see docs/contributing/testing.md.
add_executable(random_rewrite random/rewrite.c random/draw.c)
target_link_libraries(random_rewrite PRIVATE loopgp_core)
