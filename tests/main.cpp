#include "hexflux/hdf5/type.hpp"
#include "hexflux/parallel/runtime.hpp"
#include <gtest/gtest.h>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    hexflux::h5::initialise();
    const hexflux::MpiRuntime mpi;
    return RUN_ALL_TESTS();
}
