#pragma once

#include "hexflux/device/choice.hpp"
#include "support.hpp"

namespace hexflux {

inline DeviceInfo test_device() {
    return choose_device(list_devices(), {}, 0);
}

}  // namespace hexflux
