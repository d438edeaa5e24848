include(GNUInstallDirs)

# Libraries outside the system's folders, such as conda's or a cluster's, are still found.
set_target_properties(hexflux PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hexflux)
install(PROGRAMS scripts/hexflux-from-foam TYPE BIN)
set(HEXFLUX_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, below the prefix")
install(DIRECTORY python/hexflux DESTINATION ${HEXFLUX_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples meshes TYPE DOC USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hexflux developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "High-order solver for compressible flow on GPUs and CPUs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "hexflux solves the Euler and Navier-Stokes equations by flux reconstruction,\nwith one OpenCL device for each MPI rank.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, python3-matplotlib, gmsh")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
include(CPack)
