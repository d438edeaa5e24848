#include "hexflux/signals/fourier.hpp"

#include <unsupported/Eigen/FFT>

namespace hexflux {
namespace {

// One transform serves every column, since its tables cost more to make than to use.
Eigen::FFT<double>& real_transform() {
    thread_local Eigen::FFT<double> transform({}, Eigen::FFT<double>::HalfSpectrum);
    return transform;
}

}  // namespace

size_t fast_length(size_t count) {
    for (size_t quarter = std::max<size_t>(1, (count + 3) / 4);; ++quarter) {
        size_t rest = quarter;
        for (const size_t factor : {2, 3, 5}) {
            while (rest % factor == 0) rest /= factor;
        }
        if (rest == 1) return 4 * quarter;
    }
}

std::vector<std::complex<double>> fourier_modes(std::vector<double> values, size_t length) {
    values.resize(length);
    std::vector<std::complex<double>> modes;
    real_transform().fwd(modes, values);
    return modes;
}

std::vector<double> fourier_values(const std::vector<std::complex<double>>& modes) {
    std::vector<double> values;
    real_transform().inv(values, modes);
    return values;
}

}  // namespace hexflux
