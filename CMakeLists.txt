cmake_minimum_required(VERSION 3.20)
project(loopgp VERSION 0.1.0 DESCRIPTION "A source-to-source loop optimizer for C" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(LOOPGP_WERROR "Treat warnings as errors" OFF)
option(LOOPGP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

# Contraction would make predicted costs, and so the output, depend on the compiler that built loopgp.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers -ffp-contract=off)
# The shared library exports only its interface, so calls within it may be inlined.
add_compile_options(-fno-semantic-interposition)
add_compile_definitions(_GNU_SOURCE LOOPGP_VERSION="${PROJECT_VERSION}")
if(LOOPGP_WERROR)
  add_compile_options(-Werror)
endif()
if(LOOPGP_SANITIZE)
  add_compile_definitions(LOOPGP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)

set(library_folders base ast parser loopir grammar costmodel gp emit target driver report
                    apps/library apps/launcher apps/lsp apps/research)
list(TRANSFORM library_folders APPEND "/*.c" OUTPUT_VARIABLE library_patterns)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${library_patterns})
list(FILTER library_sources EXCLUDE REGEX "/target/harness/runtime/[^/]*$") # programs of their own
add_library(loopgp_core STATIC ${library_sources})
target_include_directories(loopgp_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(loopgp_core PUBLIC LibClang PkgConfig::ISL PkgConfig::GSL PkgConfig::JANSSON PkgConfig::LIBELF
                      PkgConfig::XXHASH Threads::Threads m)

include(cmake/Embed.cmake)
file(GLOB machine_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} costmodel/machines/*)
file(GLOB harness_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} target/harness/runtime/*)
embed_files(loopgp_core ${machine_files} ${harness_files} emit/runtime/loopgp_profile.h
            report/html/style.css costmodel/learned/data/learned.json)
embed_joined_header(loopgp_core emit/runtime/loopgp_runtime.h)

file(GLOB cli_sources CONFIGURE_DEPENDS apps/cli/*.c)
add_executable(loopgp ${cli_sources})
target_link_libraries(loopgp PRIVATE loopgp_core)

add_executable(model-rank EXCLUDE_FROM_ALL bench/model_rank.c)
target_link_libraries(model-rank PRIVATE loopgp_core)
file(GLOB fit_sources CONFIGURE_DEPENDS bench/fit/*.c)
add_executable(fit-model EXCLUDE_FROM_ALL ${fit_sources})
target_link_libraries(fit-model PRIVATE loopgp_core)

include(cmake/Package.cmake)

pkg_check_modules(HAS_CMOCKA QUIET cmocka)
option(BUILD_TESTING "Build the tests, which need cmocka and Python" ${HAS_CMOCKA_FOUND})
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  # This test compiles the run-time header, so the linter reads all of it too.
  target_compile_options(emit_helpers PRIVATE -fopenmp)
  target_link_options(emit_helpers PRIVATE -fopenmp)
endif()
