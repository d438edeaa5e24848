#include "hexflux/device/choice.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/device/drivers.hpp"

namespace hexflux {

namespace {

using Devices = std::vector<DeviceInfo>;

std::optional<int> as_index(std::string_view text) {
    const bool digits = !text.empty() && text.size() < 6 &&
                        text.find_first_not_of("0123456789") == std::string_view::npos;
    return digits ? std::optional(std::stoi(std::string(text))) : std::nullopt;
}

bool mentions(std::string_view name, std::string_view part) {
    return lower(name).find(lower(part)) != std::string::npos;
}

template <class Fits>
void keep(Devices& devices, Fits fits) {
    std::erase_if(devices, [&](const DeviceInfo& device) { return !fits(device); });
}

// A sort key, lowest for the best kind of device. A discrete GPU comes before an integrated one.
std::pair<DeviceType, bool> kind(const DeviceInfo& device) {
    return {device.type, device.has_unified_memory};
}

void apply_choice(Devices& devices, const std::string& choice) {
    // "100" is an index only if there is such a device; otherwise it may be part of "H100".
    const auto index = as_index(choice);
    const bool by_index = index && (*index < std::ssize(devices) || choice.size() < 3);
    const bool by_type = contains({"gpu", "cpu", "accelerator"}, lower(choice));
    keep(devices, [&](const DeviceInfo& device) {
        return by_index  ? device.index == *index
               : by_type ? name_of(device.type) == lower(choice)
                         : mentions(device.name, choice) || mentions(device.platform, choice);
    });
}

void apply_pyfr_keys(Devices& devices, const DeviceRequest& request) {
    keep(devices, [&](const DeviceInfo& device) {
        const auto index = as_index(request.platform);
        return (index ? device.platform_index == *index
                      : mentions(device.platform, request.platform)) &&
               (request.type.empty() || name_of(device.type) == request.type);
    });
    if (const auto index = as_index(request.id)) {
        // The index counts within one platform: the named one, or else that of the best kind of
        // device.
        const auto best = std::ranges::min_element(devices, {}, kind);
        const int platform = best == devices.end() ? 0 : best->platform_index;
        keep(devices, [&](const DeviceInfo& device) { return device.platform_index == platform; });
        devices = *index < std::ssize(devices) ? Devices{devices[*index]} : Devices{};
    } else {
        keep(devices, [&](const DeviceInfo& device) { return mentions(device.name, request.id); });
    }
}

std::string listing(const DeviceCatalog& catalog) {
    std::string text;
    for (const DeviceInfo& device : catalog.devices)
        text += fmt::format("\n  {}: {}", device.index, summary_of(device));
    for (const std::string& problem : catalog.problems) text += "\n  " + problem;
    return text;
}

}  // namespace

std::string summary_of(const DeviceInfo& device) {
    return fmt::format("{} ({}, {})", device.name, name_of(device.type), device.platform);
}

DeviceInfo choose_device(const DeviceCatalog& catalog, const DeviceRequest& request, int turn) {
    if (catalog.devices.empty())
        throw DeviceError("there is no OpenCL device. {}{}", installation_advice(),
                          listing(catalog));
    Devices devices = catalog.devices;
    request.choice.empty() ? apply_pyfr_keys(devices, request)
                           : apply_choice(devices, request.choice);
    if (devices.empty()) {
        throw DeviceError(
            "no device matches {}. This node has:{}",
            request.choice.empty() ? "the keys of [backend-opencl]" : "--device " + request.choice,
            listing(catalog));
    }

    const auto best = kind(*std::ranges::min_element(devices, {}, kind));
    keep(devices, [&](const DeviceInfo& device) { return kind(device) == best; });
    const std::string first = devices[0].name;
    keep(devices,
         [&](const DeviceInfo& device) { return device.has_double || !request.needs_double; });
    if (devices.empty()) {
        throw DeviceError(
            "{} has no double precision. Set precision = single in [backend], or choose another "
            "with --device:{}",
            first, listing(catalog));
    }
    if (best.first != DeviceType::cpu) return devices[turn % devices.size()];
    // CPU devices all use the same cores, so every rank takes the one with the most compute units.
    return *std::ranges::max_element(devices, {}, &DeviceInfo::compute_units);
}

}  // namespace hexflux
