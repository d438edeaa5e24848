#include "hexflux/block/vector.hpp"

#include "hexflux/core/large_array.hpp"

namespace hexflux {

Vector::Vector(Blocks& blocks, const std::string& name) : blocks_(&blocks) {
    for (const Block& block : blocks)
        owned_.push_back(blocks.device.reals(name, block.layout.register_size()));
}

void Vector::load(const ElementValues& values) {
    for (Block& block : *blocks_) block.fields.fill((*this)[block], block.state_width(), values);
}

std::vector<double> Vector::read() const {
    std::vector<double> all = large_array(blocks_->state_offsets.size());
    for (Block& block : *blocks_)
        block.fields.read_into(all, blocks_->state_offsets, (*this)[block]);
    return all;
}

Blocks::Rows Vector::row(int variable) const {
    return [this, variable](const Block& block) {
        return FieldRow{(*this)[block], block.layout.variables(), variable, block.layout.points};
    };
}

void Vector::clear() {
    for (const Block& block : *blocks_) block.device.clear((*this)[block]);
}

void Vector::assign(const Vector& x) {
    for (const Block& block : *blocks_) block.device.copy(x[block], (*this)[block]);
}

void Vector::swap(Vector& x) noexcept {
    for (const Block& block : *blocks_) std::swap((*this)[block], x[block]);
}

Vector Vector::alias() const {
    Vector second(*blocks_, Register{});
    for (const Block& block : *blocks_) second.owned_.push_back((*this)[block].alias());
    return second;
}

void Vector::combine(int keeps, double a, const Vector& x, const Vector* y) {
    for (Block& block : *blocks_)
        block.vector_kernels().combine((*this)[block], keeps, a, x[block],
                                       y != nullptr ? &(*y)[block] : nullptr);
}

double Vector::dot(const Vector& x) const {
    ExactSum total;
    for (Block& block : *blocks_) total += block.vector_kernels().dot((*this)[block], x[block]);
    return blocks_->comm.sum(total);
}

}  // namespace hexflux
