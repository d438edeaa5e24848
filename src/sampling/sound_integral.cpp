#include "hexflux/sampling/sound_integral.hpp"

#include <cstring>
#include <numbers>

#include "hexflux/parallel/keyed_values.hpp"
#include "hexflux/sampling/field_kernel.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostBinsInChunks = size_t{1} << 23;
constexpr size_t kFewestSourcesInChunk = 16;
constexpr size_t kItemsToFillGpu = size_t{1} << 16;
constexpr size_t kItemsToFillCpu = 1024;
// A record starts with the count of samples, the first and the next interval, and the times.
constexpr size_t kCountsInRecord = 3;
// A record holds each 64-bit sum as two halves, since a double would round it.
constexpr std::int64_t kHalf = std::int64_t{1} << 32;

int chunks_for(const Device& device, size_t sources, const SoundPaths& paths) {
    const size_t items = device.info().type == DeviceType::cpu ? kItemsToFillCpu : kItemsToFillGpu;
    return static_cast<int>(std::max<size_t>(
        1, std::min({items / paths.observers.size(), sources / kFewestSourcesInChunk,
                     kMostBinsInChunks / paths.bins()})));
}

Probes probes_at(const SampledFlow& flow, const std::vector<SoundSource>& sources, bool gradients) {
    std::vector<ReferencePoint> places(sources.size());
    std::ranges::transform(sources, places.begin(), &SoundSource::place);
    return {flow, places, gradients};
}

Program far_field_program(Blocks& blocks, const SoundPaths& paths, bool gradients) {
    // The kernels need only the physics, which is the same in every block.
    ProgramSource source = blocks[0].diffusion_program("far field");
    include_field_code(source, blocks[0], {.gradient = gradients});
    source.define("KEPT", SoundIntegral::kKept).define("CHANNELS", paths.channels());
    if (!paths.radii.empty()) source.table("RADII", paths.radii);
    return blocks.device.build(source.include("sampling/far_field.cl"));
}

std::vector<double> point_rows(const std::vector<SoundSource>& sources, const Vec& centre) {
    std::vector<double> rows;
    for (const SoundSource& source : sources) {
        for (const Vec& v : {source.position - centre, source.area})
            rows.insert(rows.end(), v.begin(), v.end());
        rows.insert(rows.end(), {source.is_solid ? 1.0 : 0.0, source.is_viscous ? 1.0 : 0.0});
    }
    return rows;
}

std::vector<double> observer_rows(const SoundPaths& paths) {
    std::vector<double> rows;
    for (const SoundPaths::Observer& observer : paths.observers) {
        const Vec r = observer.position - paths.centre;
        rows.insert(rows.end(),
                    {r[0], r[1], r[2], paths.medium.radius(r),
                     paths.medium.delay(r) / paths.interval - static_cast<double>(observer.soonest),
                     observer.scale, observer.middle_radius, observer.half_span});
    }
    return rows;
}

}  // namespace

SoundIntegral::SoundIntegral(const SampledFlow& flow, const std::vector<SoundSource>& sources,
                             const SoundPaths& paths)
    : blocks_(flow.blocks),
      sources_(sources),
      paths_(paths),
      chunks_(chunks_for(blocks_.device, sources.size(), paths)),
      probes_(probes_at(flow, sources, paths.is_viscous)),
      program_(far_field_program(blocks_, paths, paths.is_viscous)),
      take_(blocks_.device, program_, "take_sources"),
      fit_(blocks_.device, program_, "fit_sources"),
      propagate_(blocks_.device, program_, "propagate"),
      add_chunks_(blocks_.device, program_, "add_chunks"),
      pending_(paths.bins()) {
    Device& device = blocks_.device;
    const auto& [density, pressure, sound_speed, velocity] = paths.medium;
    medium_ = device.upload("medium", std::vector{density, pressure, sound_speed, paths.interval,
                                                  velocity[0], velocity[1], velocity[2]});
    points_ = device.upload("sound sources", point_rows(sources, paths.centre));
    observers_ = device.upload("observers", observer_rows(paths));
    history_ = device.upload(
        "source history", std::vector<double>(sources.size() * (1 + blocks_.problem.dims) * kKept));
    weights_ = device.reals("source weights", kKept * kKept);
    polynomials_ = device.reals("source polynomials", history_.size());
    totals_ = device.integers("sound totals", 2 * paths.bins());
    bins_ = device.integers("sound bins", chunks_ * totals_.size());
}

std::optional<double> SoundIntegral::last_time() const {
    return samples_ == 0 ? std::nullopt : std::optional(time_of(samples_ - 1));
}

void SoundIntegral::sample(double time, const Heard& heard) {
    const int group = blocks_.small_group();
    take_.input("samples", probes_.sample(time))
        .input("points", points_)
        .input("medium", medium_)
        .output("history", history_)
        .bind("slot", static_cast<int>(samples_ % kKept))
        .bind("count", static_cast<int>(sources_.size()))
        .launch(groups_for(sources_.size(), group), group);
    times_[samples_++ % kKept] = time;
    if (samples_ < kKept) return;
    if (samples_ == kKept)
        first_interval_ = next_interval_ = std::llround(std::ceil(time_of(1) / paths_.interval));
    // An interval is ready once half of the kept samples are after its middle.
    while ((static_cast<double>(next_interval_) + 0.5) * paths_.interval <
           time_of(samples_ - kKept / 2)) {
        add_interval();
        pass_on_first_bins(heard);
        ++next_interval_;
    }
}

void SoundIntegral::add_interval() {
    Matrix powers(kKept, kKept);
    for (int slot = 0; slot < kKept; ++slot) {
        for (int k = 0; k < kKept; ++k)
            powers(slot, k) =
                std::pow(times_[slot] / paths_.interval - static_cast<double>(next_interval_), k);
    }
    Device& device = blocks_.device;
    device.write(weights_, 0, inverse(powers).values());
    const int group = blocks_.small_group();
    const size_t fitted = history_.size() / kKept;
    fit_.input("history", history_)
        .input("weights", weights_)
        .output("polynomials", polynomials_)
        .bind("count", static_cast<int>(fitted))
        .launch(groups_for(fitted, group), group);
    propagate_.input("polynomials", polynomials_)
        .input("points", points_)
        .input("observers", observers_)
        .input("medium", medium_)
        .output("words", bins_)
        .bind("count", static_cast<int>(sources_.size()))
        .bind("chunks", chunks_)
        .bind("observer_count", static_cast<int>(paths_.observers.size()))
        .bind("window", static_cast<int>(paths_.window))
        .launch(groups_for(chunks_ * paths_.observers.size(), group), group);
    add_chunks_.input("words", bins_)
        .output("totals", totals_)
        .bind("count", static_cast<int>(pending_.size()))
        .bind("chunks", chunks_)
        .launch(groups_for(pending_.size(), group), group);
    std::vector<std::int64_t> added(pending_.size());
    std::memcpy(added.data(), device.read_integers(totals_).data(), totals_.bytes());
    added = blocks_.comm.sums(std::move(added));
    std::ranges::transform(pending_, added, pending_.begin(), std::plus());
}

void SoundIntegral::pass_on_first_bins(const Heard& heard) {
    const size_t count = paths_.observers.size();
    std::vector<double> channels(paths_.channels());
    for (size_t o = 0; o < count; ++o) {
        const SoundPaths::Observer& observer = paths_.observers[o];
        // A time is incomplete if the farthest sound left before the first sample.
        if (next_interval_ - first_interval_ < observer.latest - observer.soonest) continue;
        const double factor = (paths_.radii.empty() ? 0.25 / std::numbers::pi : 1) / observer.scale;
        for (size_t k = 0; k < channels.size(); ++k)
            channels[k] = factor * static_cast<double>(pending_[k * count + o]);
        heard(o, static_cast<double>(next_interval_ + observer.soonest) * paths_.interval,
              channels);
    }
    pending_.erase(pending_.begin(),
                   pending_.begin() + static_cast<std::ptrdiff_t>(count * channels.size()));
    pending_.resize(paths_.bins());
}

void SoundIntegral::save(std::vector<double>& record) const {
    for (const std::int64_t count : {samples_, first_interval_, next_interval_})
        record.push_back(static_cast<double>(count));
    record.insert(record.end(), times_.begin(), times_.end());
    for (const std::int64_t sum : pending_) {
        for (const std::int64_t half : {sum / kHalf, sum % kHalf})
            record.push_back(static_cast<double>(half));
    }
    const std::vector<double> history = blocks_.device.read(history_);
    KeyedValues by_element;
    for (size_t i = 0; i < sources_.size(); ++i) {
        const size_t width = history.size() / sources_.size();
        std::copy_n(&history[i * width], width, std::back_inserter(by_element[key_of(i)]));
    }
    append_keyed(blocks_.comm, by_element, record);
}

bool SoundIntegral::restore(std::span<const double> record) {
    const size_t fixed = kCountsInRecord + kKept + 2 * pending_.size();
    if (record.size() < fixed) return false;
    KeyedValues by_element;
    take_keyed(record.subspan(fixed), by_element);
    std::vector<double> history;
    for (size_t i = 0; i < sources_.size(); ++i) {
        if (i == 0 || key_of(i) != key_of(i - 1))
            std::ranges::copy(by_element[key_of(i)], std::back_inserter(history));
    }
    if (blocks_.comm.any(history.size() != history_.size())) return false;
    blocks_.device.write(history_, 0, history);
    auto next = record.begin();
    for (std::int64_t* count : {&samples_, &first_interval_, &next_interval_})
        *count = std::llround(*next++);
    for (double& time : times_) time = *next++;
    for (std::int64_t& sum : pending_) {
        sum = std::llround(*next++) * kHalf;
        sum += std::llround(*next++);
    }
    return true;
}

}  // namespace hexflux
