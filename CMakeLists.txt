cmake_minimum_required(VERSION 3.22)
project(hexflux VERSION 0.3.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(HEXFLUX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HEXFLUX_MERGE "Compile the modules together, which is sooner from scratch" ${HEXFLUX_SANITIZE})
option(HEXFLUX_FUZZ "Build the libFuzzer targets; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# A unity build compiles each module as one file, and so its templates once.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Without contraction, metrics and mesh hashes have the same bits on every processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# GCC 12 warns falsely about std::string (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(HEXFLUX_SANITIZE OR HEXFLUX_FUZZ)
  # Sanitizers make GCC warn falsely inside <regex>.
  add_compile_options(-w -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(HEXFLUX_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
elseif(HEXFLUX_SANITIZE)
  # Instrumented code takes three times as long to compile at -O1, and its tests use small meshes.
  add_compile_options(-O0)
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
include(cmake/Package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
