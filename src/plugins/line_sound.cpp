#include "hexflux/plugins/line_sound.hpp"

#include <numbers>
#include <numeric>

#include "hexflux/signals/autoregression.hpp"
#include "hexflux/signals/even_record.hpp"
#include "hexflux/signals/fourier.hpp"

namespace hexflux {
namespace {

using Complex = std::complex<double>;

constexpr size_t kHighestPredictor = 24;

// The Hankel function of the second kind, without its phase exp(-iz).
Complex hankel_envelope(int order, double z) {
    constexpr double kAsymptoticFrom = 20;
    if (z < kAsymptoticFrom)
        return Complex(std::cyl_bessel_j(order, z), -std::cyl_neumann(order, z)) *
               std::polar(1.0, z);
    Complex term = 1;
    Complex sum = 1;
    for (int k = 1; k < 10; ++k)
        sum += term *= Complex(0, ((2 * k - 1) * (2 * k - 1) - 4 * order * order) / (8 * k * z));
    return sum * std::polar(std::sqrt(2 / (std::numbers::pi * z)),
                            (2 * order + 1) * std::numbers::pi / 4);
}

// Takes the mean out and returns it. A window keeps the cycles at the ends from biasing it.
double take_mean(std::vector<double>& values) {
    const std::vector<double> window = EvenRecord{1, values}.hann_window();
    const double mean = std::inner_product(window.begin(), window.end(), values.begin(), 0.0) /
                        std::accumulate(window.begin(), window.end(), 0.0);
    for (double& value : values) value -= mean;
    return mean;
}

// Three times as long: a record that stopped abruptly would ring, so it is predicted beyond each
// end, and fades there.
std::vector<double> extended(const std::vector<double>& values) {
    Autoregression model(values);
    while (model.coefficients().size() < std::min(kHighestPredictor, values.size() / 4) &&
           model.raise_order())
        continue;
    const size_t count = values.size();
    const std::vector<double> after = model.predict(values, count);
    const std::vector<double> before =
        model.predict(std::vector(values.rbegin(), values.rend()), count);
    std::vector<double> whole(3 * count);
    for (size_t i = 0; i < count; ++i) {
        const double fade = std::pow(
            std::cos(std::numbers::pi / 2 * static_cast<double>(i) / static_cast<double>(count)),
            2);
        whole[count - 1 - i] = fade * before[i];
        whole[count + i] = values[i];
        whole[2 * count + i] = fade * after[i];
    }
    return whole;
}

}  // namespace

std::vector<double> line_sound(const SoundPaths& paths, size_t observer,
                               const std::vector<std::vector<double>>& channels) {
    const size_t count = channels[0].size();
    const size_t length = fast_length(3 * count);
    const SoundPaths::Observer& path = paths.observers[observer];
    const double beta = std::sqrt(paths.medium.beta_squared());
    std::vector<Complex> pressure(length / 2 + 1);
    double steady = 0;
    for (size_t channel = 0; channel < channels.size(); ++channel) {
        const auto order = static_cast<int>(channel % 2);
        const double travel = path.middle_radius *
                              std::exp(path.half_span * paths.radii[channel / 2]) /
                              (paths.medium.sound_speed * beta * beta);
        const double at_rest = order / (2 * std::numbers::pi * beta * travel);
        std::vector<double> values = channels[channel];
        steady += at_rest * take_mean(values);
        const std::vector<Complex> modes = fourier_modes(extended(values), length);
        pressure[0] += at_rest * modes[0];
        for (size_t k = 1; k + 1 < modes.size(); ++k) {
            const double omega = 2 * std::numbers::pi * static_cast<double>(k) /
                                 (static_cast<double>(length) * paths.interval);
            pressure[k] += (order == 0 ? Complex(1) : Complex(0, -1)) * (omega / (4 * beta)) *
                           hankel_envelope(order, omega * travel) * modes[k];
        }
    }
    std::vector<double> whole = fourier_values(pressure);
    for (size_t i = 0; i < count; ++i) whole[i] = steady + whole[count + i];
    whole.resize(count);
    return whole;
}

}  // namespace hexflux
