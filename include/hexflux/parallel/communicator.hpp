#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <mpi.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/exact_sum.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

bool is_mpi_started();

/// A group of ranks. Every method but rank(), size() and is_root() is collective. A group of one
/// does not need MPI to be started.
class Communicator {
public:
    static Communicator world() { return Communicator(MPI_COMM_WORLD); }
    static Communicator self() { return Communicator(MPI_COMM_SELF); }

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_root() const { return rank_ == 0; }
    MPI_Comm handle() const { return handle_; }

    /// Returns NaN if any rank's value is NaN.
    double max(double value) const;
    double min(double value) const { return -max(-value); }
    bool any(bool value) const { return max(value ? 1 : 0) > 0; }

    /// Wraps round on overflow, as checksums need.
    std::uint64_t sum(std::uint64_t value) const;
    double sum(ExactSum local) const;
    std::vector<double> sums(std::vector<ExactSum> local) const;

    /// These sum entry by entry: over all ranks, and over the ranks below this one.
    std::vector<std::int64_t> sums(std::vector<std::int64_t> values) const;
    std::vector<double> sums(std::vector<double> values) const;
    std::vector<std::int64_t> sums_before(const std::vector<std::int64_t>& values) const;
    /// Takes the maximum over the ranks, entry by entry. No value may be NaN.
    std::vector<double> maxima(std::vector<double> values) const;

    void broadcast_bytes(std::span<std::byte> bytes, int from = 0) const;
    void broadcast(std::string& text, int from = 0) const;
    void broadcast(Names& names) const;

    template <class T>
        requires std::is_trivially_copyable_v<T>
    void broadcast(T& value, int from = 0) const {
        broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), from);
    }

    /// Every rank's value, in rank order, on every rank.
    Names gather(const std::string& text) const;
    /// Every rank's non-empty lines, in rank order.
    Names gather_lines(const Names& lines) const;

    template <class T>
        requires std::is_trivially_copyable_v<T>
    std::vector<T> gather(const T& value) const {
        std::vector<T> all(size_, value);
        if (size_ > 1)
            MPI_Allgather(&value, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle_);
        return all;
    }

    /// Every rank's values, one after another, on every rank.
    template <class T>
        requires std::is_trivially_copyable_v<T>
    std::vector<T> concatenate(const std::vector<T>& values) const {
        const auto* bytes = reinterpret_cast<const char*>(values.data());
        const std::string joined =
            join(gather(std::string(bytes, bytes + values.size() * sizeof(T))), "");
        std::vector<T> all(joined.size() / sizeof(T));
        std::ranges::copy(joined, reinterpret_cast<char*>(all.data()));
        return all;
    }

    /// The ranks on this rank's node, in order.
    std::vector<int> node_ranks() const;

    /// Runs work that does not communicate. If it throws on any rank, every rank throws that error.
    void together(const std::function<void()>& work) const;

    /// Like together(), but only the first rank does the work.
    void on_root(const std::function<void()>& work) const;

private:
    friend class Background;
    explicit Communicator(MPI_Comm handle);

    void reduce(void* values, size_t count, MPI_Datatype type, MPI_Op operation) const;

    MPI_Comm handle_;
    int rank_ = 0;
    int size_ = 1;
};

/// Divides consecutive items evenly among the ranks. The first ranks take the remainder.
class Slices {
public:
    Slices(std::int64_t items, int ranks) : per_rank_(items / ranks), remainder_(items % ranks) {}

    std::int64_t begin(int rank) const {
        return rank * per_rank_ + std::min<std::int64_t>(rank, remainder_);
    }
    std::int64_t count(int rank) const { return begin(rank + 1) - begin(rank); }

    int owner(std::int64_t item) const {
        const std::int64_t longer = remainder_ * (per_rank_ + 1);
        return static_cast<int>(item < longer ? item / (per_rank_ + 1)
                                              : remainder_ + (item - longer) / per_rank_);
    }
    std::vector<int> owners(const std::vector<std::int64_t>& items) const;

private:
    std::int64_t per_rank_;
    std::int64_t remainder_;
};

}  // namespace hexflux
