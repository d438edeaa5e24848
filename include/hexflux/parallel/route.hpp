#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// An all-to-all exchange that sends records to chosen ranks and returns their answers. A record is
/// `width` consecutive values. Construction and both directions are collective.
class Route {
public:
    /// Record i goes to destinations[i].
    Route(const Communicator& comm, const std::vector<int>& destinations);

    /// Returns the records sent to this rank, ordered by source rank and then as they were sent.
    template <class T>
    std::vector<T> forward(const std::vector<T>& records, size_t width = 1) const {
        if (comm_.size() == 1) return {records.data(), records.data() + order_.size() * width};
        std::vector<T> sorted(order_.size() * width);
        for (size_t i = 0; i < order_.size(); ++i) {
            std::copy_n(records.data() + order_[i] * width, width, sorted.data() + i * width);
        }
        return exchange(std::move(sorted), width, sent_, received_);
    }

    /// Takes an answer to each record received; returns the answers to the records sent, in order.
    template <class T>
    std::vector<T> backward(std::vector<T> answers, size_t width = 1) const {
        if (comm_.size() == 1) return answers;
        const std::vector<T> sorted = exchange(std::move(answers), width, received_, sent_);
        std::vector<T> records(sorted.size());
        for (size_t i = 0; i < order_.size(); ++i) {
            std::copy_n(sorted.data() + i * width, width, records.data() + order_[i] * width);
        }
        return records;
    }

private:
    struct Counts {
        std::vector<int> counts;
        std::vector<int> starts;
        size_t total() const { return starts.back() + counts.back(); }
    };

    template <class T>
    std::vector<T> exchange(std::vector<T> out, size_t width, const Counts& from,
                            const Counts& to) const {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> in(to.total() * width);
        exchange_bytes(out.data(), in.data(), width * sizeof(T), from, to);
        return in;
    }

    void exchange_bytes(const void* out, void* in, size_t record_bytes, const Counts& from,
                        const Counts& to) const;

    Communicator comm_;
    std::vector<size_t> order_;
    Counts sent_;
    Counts received_;
};

/// Reads and writes numbered items that are distributed over the ranks by Slices. Construction and
/// both methods are collective.
class SliceAccess {
public:
    SliceAccess(const Communicator& comm, std::int64_t total,
                const std::vector<std::int64_t>& items);

    /// The records of `items`, given this rank's slice of all records.
    template <class T>
    std::vector<T> fetch(const std::vector<T>& slice, size_t width = 1) const {
        std::vector<T> answers(asked_.size() * width);
        for (size_t i = 0; i < asked_.size(); ++i) {
            std::copy_n(slice.data() + asked_[i] * width, width, answers.data() + i * width);
        }
        return route_.backward(std::move(answers), width);
    }

    /// This rank's slice, given the records of `items`. Each item must be on exactly one rank.
    template <class T>
    std::vector<T> store(const std::vector<T>& records, size_t width = 1) const {
        const std::vector<T> arrived = route_.forward(records, width);
        std::vector<T> slice(arrived.size());
        for (size_t i = 0; i < asked_.size(); ++i) {
            std::copy_n(arrived.data() + i * width, width, slice.data() + asked_[i] * width);
        }
        return slice;
    }

private:
    Route route_;
    std::vector<std::int64_t> asked_;  // Positions in this rank's slice.
};

}  // namespace hexflux
