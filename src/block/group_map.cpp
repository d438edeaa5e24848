#include "hexflux/block/group_map.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "hexflux/device/kernel.hpp"

namespace hexflux {

namespace {

constexpr int kSwapsForEachCell = 2000;
constexpr double kTemperature = 0.14;

// Simulated annealing. Cells are swapped only within a run of `banks`, which consecutive points
// fill, so those never collide.
class BankSearch {
public:
    explicit BankSearch(GroupMap& map)
        : map_(map),
          accesses_(map.cells.size()),
          users_(groups_for(map.items(), map.banks) * map.lattice.n * map.banks) {
        for (int item = 0; item < map.items(); ++item) {
            for (int m = 0; m < map.lattice.n && map.has_line(item); ++m) {
                const int point = map.point_on(item, m);
                // In a structured block, the lines along y and z run backwards.
                const bool back = item >= map.pitch;
                const int access =
                    item / map.banks * map.lattice.n + (back ? map.lattice.n - 1 - m : m);
                accesses_[point].push_back(access);
                collisions_ += users(access, point)++;
            }
        }
    }

    void run() {
        std::mt19937 random(1);
        const size_t banks = map_.banks;
        const size_t size = map_.cells.size();
        for (size_t i = 0; i < kSwapsForEachCell * size && collisions_ > 0; ++i) {
            const size_t a = random() % size;
            const size_t b = a / banks * banks + random() % banks;
            const int before = collisions_;
            swap(a, b);
            if (collisions_ > before && std::ldexp(static_cast<double>(random()), -32) >
                                            std::exp((before - collisions_) / kTemperature))
                swap(a, b);
        }
    }

private:
    int& users(int access, size_t point) {
        return users_[access * map_.banks + map_.cells[point] % map_.banks];
    }

    void move(size_t point, int cell) {
        for (const int access : accesses_[point]) collisions_ -= --users(access, point);
        map_.cells[point] = cell;
        for (const int access : accesses_[point]) collisions_ += users(access, point)++;
    }

    void swap(size_t a, size_t b) {
        const int cell = map_.cells[a];
        move(a, map_.cells[b]);
        move(b, cell);
    }

    GroupMap& map_;
    std::vector<std::vector<int>> accesses_;  // That each point takes part in.
    std::vector<int> users_;                  // Of each bank in each access.
    int collisions_ = 0;
};

}  // namespace

GroupMap::GroupMap(const Lattice& lattice, int elements, int pitch, int banks)
    : lattice(lattice),
      elements(elements),
      pitch(pitch),
      banks(banks),
      cells(groups_for(static_cast<size_t>(elements) * lattice.points(), banks) * banks) {
    std::iota(cells.begin(), cells.end(), 0);
    BankSearch(*this).run();
}

int GroupMap::point_on(int item, int m) const {
    const int points = lattice.face_points();
    return item % pitch / points * lattice.points() +
           lattice.on_line(item / pitch, item % pitch % points, m);
}

std::vector<std::int32_t> GroupMap::table() const {
    std::vector<std::int32_t> table(cells.begin(), cells.end());
    for (int m = 0; m < lattice.n; ++m) {
        for (int item = 0; item < items(); ++item)
            table.push_back(has_line(item) ? cells[point_on(item, m)] : 0);
    }
    return table;
}

}  // namespace hexflux
