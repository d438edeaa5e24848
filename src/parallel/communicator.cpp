#include "hexflux/parallel/communicator.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

namespace hexflux {

namespace {

// Sleeps between polls, because a spinning rank may take the core of the rank that it waits for.
void wait_idly(MPI_Request& request) {
    constexpr int kEagerPolls = 200;
    int done = 0;
    for (int polls = 0; done == 0; ++polls) {
        if (polls > kEagerPolls) std::this_thread::sleep_for(std::chrono::microseconds(200));
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
}

double Communicator::max(double value) const {
    // Whether MPI_MAX keeps a NaN depends on which rank has it, so a flag is reduced as well.
    std::array values{value, std::isnan(value) ? 1.0 : 0.0};
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 2, MPI_DOUBLE, MPI_MAX, handle_);
    return values[1] > 0 ? std::nan("") : values[0];
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, handle_);
    return value;
}

double Communicator::sum(ExactSum local) const {
    MPI_Allreduce(MPI_IN_PLACE, local.digits.data(), static_cast<int>(local.digits.size()),
                  MPI_INT64_T, MPI_SUM, handle_);
    return local.value();
}

void Communicator::broadcast(std::string& text, int from) const {
    size_t length = text.size();
    broadcast(length, from);
    text.resize(length);
    MPI_Bcast(text.data(), static_cast<int>(length), MPI_CHAR, from, handle_);
}

void Communicator::broadcast(Names& names) const {
    size_t count = names.size();
    broadcast(count);
    names.resize(count);
    for (std::string& name : names) broadcast(name);
}

Names Communicator::gather(const std::string& text) const {
    const std::vector<int> lengths = gather(static_cast<int>(text.size()));
    std::vector<int> starts(size_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string all(starts.back() + lengths.back(), ' ');
    MPI_Allgatherv(text.data(), lengths[rank_], MPI_CHAR, all.data(), lengths.data(), starts.data(),
                   MPI_CHAR, handle_);
    Names texts;
    for (int rank = 0; rank < size_; ++rank)
        texts.push_back(all.substr(starts[rank], lengths[rank]));
    return texts;
}

Names Communicator::gather_lines(const Names& lines) const {
    Names all = split(join(gather(join(lines, "\n")), "\n"), '\n');
    std::erase(all, "");
    return all;
}

std::vector<int> Communicator::node_ranks() const {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    std::vector<int> ranks = Communicator(node).gather(rank_);
    MPI_Comm_free(&node);
    return ranks;
}

void Communicator::together(const std::function<void()>& work) const {
    ExitCode code = ExitCode::success;
    std::string message;
    try {
        work();
    } catch (const std::exception&) {
        const Error error = current_error();
        code = error.code();
        message = error.what();
    }
    int first_failed = code == ExitCode::success ? size_ : rank_;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, handle_, &request);
    wait_idly(request);
    if (first_failed == size_) return;
    broadcast(code, first_failed);
    broadcast(message, first_failed);
    throw Error(code, message);
}

void Communicator::on_root(const std::function<void()>& work) const {
    together([&] {
        if (is_root()) work();
    });
}

std::vector<int> Slices::owners(const std::vector<std::int64_t>& items) const {
    std::vector<int> ranks(items.size());
    for (size_t i = 0; i < items.size(); ++i) ranks[i] = owner(items[i]);
    return ranks;
}

std::vector<std::int64_t> Communicator::sums(std::vector<std::int64_t> values) const {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                  MPI_SUM, handle_);
    return values;
}

std::vector<std::int64_t> Communicator::sums_before(const std::vector<std::int64_t>& values) const {
    std::vector<std::int64_t> sums(values.size());
    MPI_Scan(values.data(), sums.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM,
             handle_);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] -= values[i];
    return sums;
}

std::vector<double> Communicator::maxima(std::vector<double> values) const {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX,
                  handle_);
    return values;
}

}  // namespace hexflux
