#include "hexflux/stepping/implicit_scheme.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace hexflux {

namespace {

constexpr size_t kStagesInGuess = 3;

// Bank et al., IEEE Trans. Comput.-Aided Des. 4 (1985). Its estimate extends the trapezoidal stage.
ImplicitScheme trbdf2() {
    constexpr double kDiagonal = 1 - 1 / std::numbers::sqrt2;
    constexpr double kOuter = (1 - kDiagonal) / 2;
    return {"trbdf2", 2, {{0}, {kDiagonal, kDiagonal}, {kOuter, kOuter, kDiagonal}}, {0.5, 0.5, 0}};
}

// Kvaerno, BIT 44 (2004). The diagonal is the middle root of 6 g^3 - 18 g^2 + 9 g - 1.
ImplicitScheme kvaerno43() {
    const double g = 0.435866521508459;
    const ImplicitScheme::Weights third{(6 * g - 4 * g * g - 1) / (4 * g), (1 - 2 * g) / (4 * g),
                                        g};
    return {"kvaerno43",
            3,
            {{0},
             {g, g},
             third,
             {(6 * g - 1) / (12 * g), 1 / (12 * g * (1 - 2 * g)),
              (6 * g - 6 * g * g - 1) / (6 * g - 3), g}},
            {third[0], third[1], g, 0}};
}

// Kennedy and Carpenter, Appl. Numer. Math. 44 (2003): the implicit part of ARK4(3)6L[2]SA.
ImplicitScheme esdirk4() {
    return {"esdirk4",
            4,
            {{0},
             {0.25, 0.25},
             {8611. / 62500, -1743. / 31250, 0.25},
             {5012029. / 34652500, -654441. / 2922500, 174375. / 388108, 0.25},
             {15267082809. / 155376265600, -71443401. / 120774400, 730878875. / 902184768,
              2285395. / 8070912, 0.25},
             {82889. / 524892, 0, 15625. / 83664, 69875. / 102672, -2260. / 8211, 0.25}},
            {4586570599. / 29645900160, 0, 178811875. / 945068544, 814220225. / 1159782912,
             -3700637. / 11593932, 61727. / 225920}};
}

}  // namespace

double ImplicitScheme::time_of(int stage) const {
    return std::accumulate(rows[stage].begin(), rows[stage].end(), 0.0);
}

ImplicitScheme::Weights ImplicitScheme::guess_at(int stage) const {
    const double time = time_of(stage);
    std::vector<int> known(stage);
    std::iota(known.begin(), known.end(), 0);
    std::ranges::stable_sort(known, {}, [&](int other) { return std::abs(time_of(other) - time); });
    known.resize(std::min(known.size(), kStagesInGuess));
    Weights weights(stage);
    for (const int own : known) {
        double lagrange = 1;
        for (const int other : known) {
            if (other != own) lagrange *= (time - time_of(other)) / (time_of(own) - time_of(other));
        }
        for (int k = 0; k <= own; ++k) weights[k] += lagrange * rows[own][k];
    }
    return weights;
}

ImplicitScheme::Weights ImplicitScheme::error_weights() const {
    Weights weights = rows.back();
    std::ranges::transform(weights, embedded, weights.begin(), std::minus{});
    return weights;
}

const std::vector<ImplicitScheme>& implicit_schemes() {
    static const std::vector<ImplicitScheme> all{trbdf2(), kvaerno43(), esdirk4()};
    return all;
}

}  // namespace hexflux
