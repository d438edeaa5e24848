foreach(target expression text_mesh)
  if(HEXFLUX_FUZZ)
    add_executable(fuzz_${target} fuzz/${target}.cpp)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    # Compiled all the same, so that it keeps up with the code.
    add_library(fuzz_${target} OBJECT fuzz/${target}.cpp)
    set_target_properties(fuzz_${target} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  endif()
endforeach()
target_link_libraries(fuzz_expression PRIVATE hexflux_expr)
target_link_libraries(fuzz_text_mesh PRIVATE hexflux_mesh)

find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp kernels/*.cpp)
add_executable(hexflux_tests main.cpp ${sources})
target_include_directories(hexflux_tests PRIVATE .)
target_link_libraries(hexflux_tests PRIVATE hexflux::all GTest::gmock)
# Tests spend their time in the libraries, and compile much faster so.
target_compile_options(hexflux_tests PRIVATE -O0)
target_compile_definitions(hexflux_tests PRIVATE $<$<BOOL:${HEXFLUX_SANITIZE}>:HEXFLUX_SANITIZE>)

set(left_out Kernels*:Ranks*)
if(HEXFLUX_SANITIZE)
  # It makes ordinary substitutions until it reaches their limit, which takes over a minute here.
  string(APPEND left_out :Config.RefusesSubstitutionsThatExplode)
endif()
add_test(NAME unit COMMAND hexflux_tests --gtest_filter=-${left_out})
add_test(NAME kernels COMMAND hexflux_tests --gtest_filter=Kernels*-KernelsThorough*)
add_test(NAME thorough COMMAND hexflux_tests --gtest_filter=KernelsThorough* CONFIGURATIONS thorough)
add_test(NAME ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:hexflux_tests> --gtest_filter=Ranks*)
set_tests_properties(unit kernels ranks thorough PROPERTIES ENVIRONMENT "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")

# Debian's own Python has the packages that scripts/test installs.
find_program(HEXFLUX_PYTHON python3 HINTS /usr/bin REQUIRED)
# One pool of workers takes all three folders. It ends with cli, whose tests are the shortest.
add_test(NAME pytest COMMAND ${HEXFLUX_PYTHON} -m pytest -n auto --maxprocesses 8 --durations 10 verification gallery cli
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(pytest PROPERTIES ENVIRONMENT HEXFLUX=$<TARGET_FILE:hexflux> TIMEOUT 3600 COST 2)
