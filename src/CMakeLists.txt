include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)

# A module is a folder here and in include/hexflux. It may use lower levels only, which
# tests/cli/test_levels.py checks against the numbers below.
function(hexflux_module level name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|host/[^/]*)\\.cpp$")
  add_library(hexflux_${name} STATIC ${sources})
  target_include_directories(hexflux_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hexflux_${name} PUBLIC ${ARGN})
  set_target_properties(hexflux_${name} PROPERTIES MODULE_LEVEL ${level})
endfunction()

hexflux_module(0 core fmt::fmt deps::xxhash Threads::Threads)
hexflux_module(1 parallel hexflux_core MPI::MPI_CXX)
hexflux_module(1 expr hexflux_core)
hexflux_module(1 basis hexflux_core Eigen3::Eigen)
hexflux_module(2 config hexflux_expr deps::inih)
hexflux_module(2 hdf5 hexflux_parallel HDF5::HDF5 ${HDF5_HL_LIBRARIES})
hexflux_module(2 device hexflux_core OpenCL::OpenCL)
hexflux_module(3 mesh hexflux_basis hexflux_config hexflux_hdf5 deps::archive deps::cgns deps::nanoflann deps::scotch Eigen3::Eigen)
hexflux_module(4 geometry hexflux_mesh)
hexflux_module(4 physics hexflux_basis hexflux_config)
hexflux_module(5 reference hexflux_geometry hexflux_physics)
hexflux_module(5 io hexflux_config hexflux_geometry pugixml::pugixml)
hexflux_module(5 meshing hexflux_geometry)
hexflux_module(6 block hexflux_device hexflux_reference)
hexflux_module(6 post hexflux_io hexflux_reference)
hexflux_module(6 signals hexflux_io Eigen3::Eigen)
hexflux_module(7 extracts hexflux_post)
hexflux_module(7 faces hexflux_block)
hexflux_module(7 sampling hexflux_block)
hexflux_module(8 drawing hexflux_extracts)
hexflux_module(8 system hexflux_faces hexflux_sampling)
hexflux_module(9 solvers hexflux_system Eigen3::Eigen)
hexflux_module(10 stepping hexflux_io hexflux_solvers Eigen3::Eigen)
hexflux_module(11 plugins hexflux_drawing hexflux_signals hexflux_stepping)
hexflux_module(11 adapt hexflux_stepping)
hexflux_module(11 selftest hexflux_stepping)
hexflux_module(12 setup hexflux_adapt hexflux_plugins)
hexflux_module(12 tuning hexflux_selftest)
hexflux_module(13 survey hexflux_setup)
hexflux_module(14 report hexflux_survey)
hexflux_module(15 run hexflux_report hexflux_tuning)
hexflux_module(16 studies hexflux_run)
hexflux_module(17 cli hexflux_studies hexflux_meshing CLI11::CLI11)

# Eigen's solvers are slow to compile, and should not be rebuilt with the rest of their modules.
set_source_files_properties(basis/matrix.cpp solvers/subcells.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS HEXFLUX_VERSION="${PROJECT_VERSION}")

target_sources(hexflux_device PRIVATE ${generated}/kernels.inc)
target_include_directories(hexflux_device PRIVATE ${generated})

# Python scripts that the program carries, as raw strings.
function(embed_script module name)
  file(READ ${module}/${name}.py script)
  file(CONFIGURE OUTPUT ${generated}/${name}.inc CONTENT "R\"python(@script@)python\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${module}/${name}.py)
  target_include_directories(hexflux_${module} PRIVATE ${generated})
endfunction()
embed_script(drawing draw_images)
embed_script(drawing draw_lines)
embed_script(hdf5 outline)

file(GLOB example_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/* ${PROJECT_SOURCE_DIR}/meshes/*)
set(scripts ${PROJECT_SOURCE_DIR}/cmake)
add_custom_command(
  OUTPUT ${generated}/examples.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/examples.inc -P ${scripts}/EmbedExamples.cmake
  DEPENDS ${example_files} ${scripts}/EmbedExamples.cmake)
add_custom_target(
  commit
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/commit.inc -P ${scripts}/Commit.cmake
  BYPRODUCTS ${generated}/commit.inc)
add_dependencies(hexflux_cli commit)
target_sources(hexflux_cli PRIVATE ${generated}/examples.inc)
target_include_directories(hexflux_cli PRIVATE ${generated})
# These change often, and should not take the whole module with them.
set_source_files_properties(cli/init.cpp cli/build_report.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(dims 2 3)
  add_library(hexflux_host_${dims}d OBJECT physics/host/point_physics.cpp)
  target_compile_definitions(hexflux_host_${dims}d PRIVATE DIMS=${dims})
  target_compile_options(hexflux_host_${dims}d PRIVATE -Wno-unused-parameter -Wno-inconsistent-missing-override)
  target_include_directories(hexflux_host_${dims}d PRIVATE ${kernel_root} ${generated})
  target_link_libraries(hexflux_host_${dims}d PRIVATE hexflux_config)
  set_target_properties(hexflux_host_${dims}d PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  target_sources(hexflux_physics PRIVATE $<TARGET_OBJECTS:hexflux_host_${dims}d>)
endforeach()

if(HEXFLUX_MERGE)
  include(${PROJECT_SOURCE_DIR}/cmake/Merged.cmake)
  add_library(hexflux::all ALIAS hexflux_merged)
else()
  add_library(hexflux::all ALIAS hexflux_cli)
endif()

add_executable(hexflux cli/main.cpp)
target_link_libraries(hexflux PRIVATE hexflux::all)
set_target_properties(hexflux PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
