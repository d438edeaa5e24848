#pragma once

#include <complex>
#include <vector>

namespace hexflux {

/// The least length, no less than `count`, whose transform is fast.
size_t fast_length(size_t count);

/// The modes 0 to length/2 of real values, which are padded with zeros to that length.
std::vector<std::complex<double>> fourier_modes(std::vector<double> values, size_t length);
/// The inverse of fourier_modes().
std::vector<double> fourier_values(const std::vector<std::complex<double>>& modes);

}  // namespace hexflux
