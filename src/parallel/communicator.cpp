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

bool is_mpi_started() {
    int started = 0;
    MPI_Initialized(&started);
    return started != 0;
}

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
    if (!is_mpi_started()) return;
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
}

void Communicator::reduce(void* values, size_t count, MPI_Datatype type, MPI_Op operation) const {
    if (size_ > 1)
        MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, handle_);
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int from) const {
    if (size_ > 1) MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, from, handle_);
}

double Communicator::max(double value) const {
    // Whether MPI_MAX keeps a NaN depends on which rank has it, so a flag is reduced as well.
    std::array values{value, std::isnan(value) ? 1.0 : 0.0};
    reduce(values.data(), 2, MPI_DOUBLE, MPI_MAX);
    return values[1] > 0 ? std::nan("") : values[0];
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
    reduce(&value, 1, MPI_UINT64_T, MPI_SUM);
    return value;
}

std::vector<double> Communicator::sums(std::vector<ExactSum> local) const {
    reduce(local.data(), local.size() * (ExactSum::kDigits + 1), MPI_INT64_T, MPI_SUM);
    std::vector<double> totals(local.size());
    std::ranges::transform(local, totals.begin(), &ExactSum::value);
    return totals;
}

double Communicator::sum(ExactSum local) const {
    reduce(local.digits.data(), local.digits.size(), MPI_INT64_T, MPI_SUM);
    return local.value();
}

void Communicator::broadcast(std::string& text, int from) const {
    size_t length = text.size();
    broadcast(length, from);
    text.resize(length);
    broadcast_bytes(std::as_writable_bytes(std::span(text)), from);
}

void Communicator::broadcast(Names& names) const {
    size_t count = names.size();
    broadcast(count);
    names.resize(count);
    for (std::string& name : names) broadcast(name);
}

Names Communicator::gather(const std::string& text) const {
    if (size_ == 1) return {text};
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
    if (size_ == 1) return {0};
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
    if (size_ > 1) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, handle_, &request);
        wait_idly(request);
    }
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
    reduce(values.data(), values.size(), MPI_INT64_T, MPI_SUM);
    return values;
}

std::vector<std::int64_t> Communicator::sums_before(const std::vector<std::int64_t>& values) const {
    std::vector<std::int64_t> sums(values.size());
    if (size_ == 1) return sums;
    MPI_Scan(values.data(), sums.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM,
             handle_);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] -= values[i];
    return sums;
}

std::vector<double> Communicator::sums(std::vector<double> values) const {
    reduce(values.data(), values.size(), MPI_DOUBLE, MPI_SUM);
    return values;
}

std::vector<double> Communicator::maxima(std::vector<double> values) const {
    reduce(values.data(), values.size(), MPI_DOUBLE, MPI_MAX);
    return values;
}

}  // namespace hexflux
