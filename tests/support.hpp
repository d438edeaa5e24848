#pragma once

#include <random>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

/// The message of the Error that `work` throws.
template <class Work>
std::string error_of(Work work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

/// Seeded, for property tests.
class Random {
public:
    double operator()(double low, double high) {
        return std::uniform_real_distribution(low, high)(engine_);
    }
    int below(int count) { return static_cast<int>(engine_() % count); }

private:
    std::mt19937 engine_{2024};
};

using testing::ElementsAre;
using testing::HasSubstr;

}  // namespace hexflux
