#include <gtest/gtest.h>

#include "hexflux/device/drivers.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/parallel/runtime.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    hexflux::configure_pocl();
    hexflux::h5::initialise();
    const hexflux::MpiRuntime mpi;
    return RUN_ALL_TESTS();
}
