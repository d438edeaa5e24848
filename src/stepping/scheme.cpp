#include "hexflux/stepping/scheme.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/multirate.hpp"

namespace hexflux {

namespace {

Scheme finished(Scheme scheme) {
    scheme.stages.front().first = true;
    scheme.stages.back().last = true;
    for (size_t i = 1; i < scheme.stages.size(); ++i) {
        scheme.stages[i].previous_work = scheme.stages[i - 1].work;
        scheme.stages[i].previous_sum = scheme.stages[i - 1].sum.value_or(Combination{});
    }
    return scheme;
}

// Van der Houwen's two-register form: `a` is the subdiagonal of the Butcher table, and the rest of
// each column is its weight b. `embedded` holds the weights of the method of one order less.
Scheme two_register(std::string name, int order, const std::vector<double>& a,
                    const std::vector<double>& b, const std::vector<double>& embedded) {
    Scheme scheme{std::move(name), order, true};
    double time = 0;
    double summed = 0;
    for (size_t i = 0; i < b.size(); ++i) {
        const double blend = i == 0 ? 0 : 1;
        Stage& stage = scheme.stages.emplace_back(
            Stage{.time = time, .work = {blend, b[i]}, .error_weight = b[i] - embedded[i]});
        if (i == a.size()) break;
        stage.work.weight = a[i];
        stage.sum = {blend, b[i]};
        time = summed + a[i];
        summed += b[i];
    }
    return finished(scheme);
}

Scheme multirate_step() {
    std::vector<double> subdiagonal;
    for (int stage = 0; stage + 1 < Multirate::kStages; ++stage)
        subdiagonal.push_back(Multirate::subdiagonal(stage));
    const std::vector weights(Multirate::kWeights.begin(), Multirate::kWeights.end());
    Scheme scheme = two_register("multirate", 3, subdiagonal, weights, weights);
    scheme.estimates_error = false;
    scheme.centre = Multirate::kDiscCentre;
    return scheme;
}

std::vector<Scheme> make_schemes() {
    return {
        finished({"euler", 1, false, {{.work = {0, 1}}}}),
        // Shu and Osher, J. Comput. Phys. 77 (1988).
        finished({"tvd-rk3",
                  3,
                  false,
                  {{.time = 0, .work = {0, 1}, .sum = {{0, 1}}},
                   {.time = 1, .work = {0.25, 0.25}, .sum = {{0.25, 0.25}}},
                   {.time = 0.5, .work = {2.0 / 3, 2.0 / 3}}}}),
        finished({"rk4",
                  4,
                  false,
                  {{.time = 0, .work = {0, 0.5}, .sum = {{0, 1.0 / 6}}},
                   {.time = 0.5, .work = {0, 0.5}, .sum = {{1, 1.0 / 3}}},
                   {.time = 0.5, .work = {0, 1}, .sum = {{1, 1.0 / 3}}},
                   {.time = 1, .work = {1, 1.0 / 6}}}}),
        // Kennedy, Carpenter and Lewis, Appl. Numer. Math. 35 (2000): RK3(2)4[2R+]C and
        // RK4(3)5[2R+]C.
        two_register("rk34", 3,
                     {11847461282814. / 36547543011857, 3943225443063. / 7078155732230,
                      -346793006927. / 4029903576067},
                     {1017324711453. / 9774461848756, 8237718856693. / 13685301971492,
                      57731312506979. / 19404895981398, -101169746363290. / 37734290219643},
                     {15763415370699. / 46270243929542, 514528521746. / 5659431552419,
                      27030193851939. / 9429696342944, -69544964788955. / 30262026368149}),
        two_register("rk45", 4,
                     {970286171893. / 4311952581923, 6584761158862. / 12103376702013,
                      2251764453980. / 15575788980749, 26877169314380. / 34165994151039},
                     {1153189308089. / 22510343858157, 1772645290293. / 4653164025191,
                      -1672844663538. / 4480602732383, 2114624349019. / 3568978502595,
                      5198255086312. / 14908931495163},
                     {1016888040809. / 7410784769900, 11231460423587. / 58533540763752,
                      -1563879915014. / 6823010717585, 606302364029. / 971179775848,
                      1097981568119. / 3980877426909}),
        multirate_step(),
    };
}

}  // namespace

bool Scheme::blends() const {
    return std::any_of(stages.begin(), stages.end(),
                       [](const Stage& stage) { return !stage.first && stage.work.blend != 1; });
}

bool Scheme::sums_rates() const {
    return std::ranges::any_of(
        stages, [](const Stage& stage) { return stage.sum && stage.sum != stage.work; });
}

std::vector<std::complex<double>> Scheme::stage_changes(std::complex<double> z) const {
    std::vector<std::complex<double>> changes;
    changes.reserve(stages.size());
    std::complex<double> sum = 0;
    for (const Stage& stage : stages) {
        const std::complex<double> rate = changes.empty() ? z : z * (1.0 + changes.back());
        const auto combine = [&](const Combination& c) { return c.blend * sum + c.weight * rate; };
        changes.push_back(combine(stage.work));
        if (stage.sum) sum = combine(*stage.sum);
    }
    return changes;
}

std::complex<double> Scheme::amplification(std::complex<double> z) const {
    return 1.0 + stage_changes(z).back();
}

double Scheme::stability_limit() const {
    constexpr double kResolution = 1e-3;
    double reach = kResolution;
    while (std::abs(amplification(-reach - kResolution)) <= 1) reach += kResolution;
    return reach;
}

double Scheme::longest_step(const std::vector<std::complex<double>>& spectrum) const {
    constexpr double kResolution = 0.995;
    constexpr double kRoundOff = 1e-6;
    double step = stability_limit();
    for (const std::complex<double> value : spectrum) {
        while (std::abs(amplification(step * value)) > 1 + kRoundOff) step *= kResolution;
    }
    return step;
}

const std::vector<Scheme>& schemes() {
    static const std::vector<Scheme> all = make_schemes();
    return all;
}

const Scheme& scheme_named(std::string_view name) {
    const auto found = std::find_if(schemes().begin(), schemes().end(),
                                    [&](const Scheme& scheme) { return scheme.name == name; });
    return found == schemes().end() ? schemes()[0] : *found;
}

}  // namespace hexflux
