set(kernel_root ${PROJECT_SOURCE_DIR}/kernels)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${kernel_root}/*.cl)

add_custom_command(
  OUTPUT ${generated}/kernels.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${kernel_root} -DOUTPUT=${generated}/kernels.inc -P ${CMAKE_CURRENT_LIST_DIR}/EmbedKernels.cmake
  DEPENDS ${kernel_files} ${CMAKE_CURRENT_LIST_DIR}/EmbedKernels.cmake)

# For the host reference: a subclass of BASE from each file of a folder, and make_FOLDER(name).
function(compile_for_host folder base)
  file(GLOB paths ${kernel_root}/${folder}/*.cl)
  set(classes "")
  set(cases "")
  foreach(path IN LISTS paths)
    get_filename_component(name ${path} NAME_WE)
    string(MAKE_C_IDENTIFIER ${folder}_${name} class)
    string(APPEND classes "struct ${class} final : ${base} {\n#include \"${folder}/${name}.cl\"\n};\n")
    string(APPEND cases "if (name == \"${name}\") return std::make_unique<${class}>();\n")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/${folder}.inc CONTENT
       "${classes}std::unique_ptr<${base}> make_${folder}(std::string_view name) {\n${cases}return nullptr;\n}\n")
endfunction()

compile_for_host(models ModelKernel)
compile_for_host(riemann RiemannSolver)
compile_for_host(boundary BoundaryKernel)
