#include "hexflux/reference/eddies.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>

namespace hexflux {

namespace {

// As in kernels/common/hash.cl.
std::uint32_t mixed(std::uint32_t hash, std::uint32_t word) {
    hash += word;
    for (int round = 0; round < 3; ++round) hash = (hash ^ hash >> 15) * 0x9e3779b1U + 0x7f4a7c15U;
    return hash ^ hash >> 16;
}

double fraction_of(std::uint32_t hash) {
    return std::ldexp(hash >> 8, -24);
}

// The velocity of one cell's eddy, for unit amplitude.
Vec eddy_velocity(const Turbulence& plane, const Vec& place, const std::array<int, 2>& cell,
                  double time) {
    const std::uint32_t cell_hash = mixed(mixed(plane.seed, cell[0]), cell[1]);
    const double crossings = time * plane.speed / (2 * plane.length) + fraction_of(cell_hash);
    const std::uint32_t eddy = mixed(cell_hash, static_cast<std::uint32_t>(crossings));
    Vec offset = place;
    offset[0] -= 2 * (crossings - std::floor(crossings)) - 1;
    for (const int axis : {0, 1})
        offset[1 + axis] -=
            ((cell[axis] + fraction_of(mixed(eddy, 1 + axis))) / plane.cells(axis) - 0.5) *
            plane.spans[axis];
    Vec velocity;
    for (int c = 0; c < 3; ++c) {
        if (std::abs(offset[c]) >= 1) return {};
        velocity[c] = ((eddy >> c & 1) != 0 ? -1 : 1) *
                      std::exp(-dot(offset, offset) / (2 * plane.sigma * plane.sigma));
    }
    return velocity;
}

}  // namespace

State eddy_source(const Turbulence& plane, const Vec& position, double density, double time) {
    const Vec place = plane.in_frame(position);
    if (!plane.reaches(place)) return {};
    Vec velocity;
    for (int row = 0; row < plane.cells(0); ++row) {
        for (int column = 0; column < plane.cells(1); ++column)
            velocity += plane.amplitude() * eddy_velocity(plane, place, {row, column}, time);
    }
    const double rate =
        plane.speed / plane.length * std::exp(-std::numbers::pi / 2 * place[0] * place[0]);
    Vec force;
    for (int axis = 0; axis < 3; ++axis)
        force += rate * density * velocity[axis] * plane.axes.rows[axis];
    return {rate * plane.density_per_speed * velocity[0], force[0], force[1], force[2],
            rate * density * dot(velocity, velocity) / 2};
}

}  // namespace hexflux
