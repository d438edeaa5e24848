#include "hexflux/stepping/anderson.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

namespace hexflux {

namespace {

constexpr const char* kProductsRecord = "hexflux/state/anderson";

// The round-off of a product, in units of the precision's epsilon.
constexpr double kProductNoise = 8;

std::string field_name(std::string_view kind, size_t cycle) {
    return fmt::format("anderson-{}-{}", kind, cycle);
}

Widths state_widths(const Blocks& blocks) {
    return widths_on(blocks.mesh,
                     [&](const Shape& shape) { return blocks.problem.state_width(shape); });
}

}  // namespace

std::vector<double> shortest_combination(const std::vector<std::vector<double>>& products,
                                         double noise) {
    // The vectors' lengths span many decades, so the matrix is that of their cosines.
    const auto count = std::ssize(products);
    Eigen::VectorXd scales(count);
    Eigen::MatrixXd cosines = noise * Eigen::MatrixXd::Identity(count, count);
    for (int i = 0; i < count; ++i) {
        scales[i] = 1 / std::sqrt(products[i][i]);
        for (int j = 0; j <= i; ++j) cosines(i, j) += scales[i] * products[i][j] * scales[j];
    }
    Eigen::VectorXd weights = scales.cwiseProduct(cosines.ldlt().solve(scales));
    weights /= weights.sum();
    if (!weights.allFinite()) weights = Eigen::VectorXd::Unit(count, count - 1);
    return {weights.begin(), weights.end()};
}

Anderson::Anderson(System& system, SteadyKernels& kernels, int depth)
    : system_(system), kernels_(kernels) {
    const std::string name = "the steady run's history";
    for (int i = 0; i < depth; ++i)
        cycles_.push_back({{system.blocks(), name}, {system.blocks(), name}});
}

bool Anderson::extrapolate() {
    const bool combines = products_.size() > 1;
    if (combines) {
        const std::vector<double> weights = shortest_combination(
            products_, kProductNoise * epsilon_of(system_.problem().precision));
        // The differences are summed first, as each could be lost in the round-off of a state.
        const Vector& latest = cycles_[weights.size() - 1].result;
        Vector& state = system_.edit_state();
        state.clear();
        for (size_t i = 0; i + 1 < weights.size(); ++i)
            state.add_difference(weights[i], cycles_[i].result, latest);
        state.axpy(1, latest);
    }
    if (products_.size() == cycles_.size()) {
        std::ranges::rotate(cycles_, cycles_.begin() + 1);
        products_.erase(products_.begin());
        for (std::vector<double>& row : products_) row.erase(row.begin());
    }
    cycles_[products_.size()].change.assign(system_.state());
    return combines;
}

void Anderson::record() {
    Cycle& latest = cycles_[products_.size()];
    latest.result.assign(system_.state());
    kernels_.find_change(latest.change);
    std::vector<double>& row = products_.emplace_back();
    for (size_t i = 0; i < products_.size(); ++i)
        row.push_back(cycles_[i].change.dot(latest.change) / system_.blocks().total_points());
}

double Anderson::change() const {
    return std::sqrt(products_.back().back());
}

void Anderson::save(RunState& state, ElementFields& fields) const {
    const Widths widths = state_widths(system_.blocks());
    for (size_t i = 0; i < products_.size(); ++i) {
        std::ranges::copy(products_[i], std::back_inserter(state.records[kProductsRecord]));
        fields[field_name("result", i)] = {widths, cycles_[i].result.read()};
        fields[field_name("change", i)] = {widths, cycles_[i].change.read()};
    }
}

void Anderson::restore(const RunState& state, const ElementFields& fields) {
    const Blocks& blocks = system_.blocks();
    const auto fill = [&](Vector& vector, const std::string& name) {
        const auto field = fields.find(name);
        if (field == fields.end() || !field->second.has_widths(state_widths(blocks))) return false;
        vector.load([&](int element, std::span<double> one) {
            std::ranges::copy(blocks.state_offsets.of(field->second.values, element), one.begin());
        });
        return true;
    };
    for (size_t count = 1; count <= cycles_.size(); ++count) {
        const std::vector<double>* products = state.find(kProductsRecord, count * (count + 1) / 2);
        for (size_t i = 0; products != nullptr && i < count; ++i) {
            if (!fill(cycles_[i].result, field_name("result", i)) ||
                !fill(cycles_[i].change, field_name("change", i)))
                return forget();
            const double* row = &(*products)[i * (i + 1) / 2];
            products_.emplace_back(row, row + i + 1);
        }
    }
}

}  // namespace hexflux
