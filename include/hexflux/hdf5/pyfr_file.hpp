#pragma once

#include "hexflux/hdf5/file.hpp"

namespace hexflux::h5 {

/// Opens a mesh or a snapshot. If the file needs HDF5 2, which PyFR gets from pip, h5py first
/// rewrites its metadata as an outline that this build can read, and that is cached.
File read_pyfr(const Path& path);

}  // namespace hexflux::h5
