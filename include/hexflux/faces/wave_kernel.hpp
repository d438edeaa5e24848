#pragma once

#include <span>
#include <vector>

#include "hexflux/faces/boundary_kernels.hpp"

namespace hexflux {

/// One block's faces on non-reflecting ends, and the launches of kernels/fr/boundary_waves.cl.
class WaveKernel {
public:
    /// In the order of the kernel's own list.
    enum class Action { begin, advance, finish, measure, attempt };

    struct Launch {
        Action action;
        double time;
        double elapsed = 0;        ///< Since the step began.
        double greatest_rate = 0;  ///< The fastest relaxation that the finest step can follow.
        int coarsest = Multirate::kMostLevels;
    };

    struct Face {
        ElementFace side;
        int number;  ///< Among the block's boundary faces.
        int boundary;
        int points;
    };

    /// What the kernel knows of each boundary: K_p, the bias's rate, and the mean drift, excess and
    /// velocity.
    static constexpr int kSettings = 7;
    /// The kernel's integrals over each face: of 1, the drift, the excess, the speed of sound and
    /// the velocity.
    static constexpr int kIntegrals = 7;

    /// Whether any of the block's faces is on a non-reflecting end.
    static bool is_needed(const Block& block);

    /// Both must outlive it.
    WaveKernel(BoundaryKernels& boundaries, const Buffer& settings);

    const std::vector<Face>& faces() const { return faces_; }
    void launch(const Launch& launch);
    /// Measures the accepted state, and waits for each face's integrals.
    std::vector<double> integrals(double time);

    /// The accepted state's gaps, in a row for each face, and then its biases likewise.
    size_t row_length() const { return block_.layout.face_points; }
    std::vector<double> read_gaps() { return block_.device.read(gaps_); }
    void write_gaps(std::span<const double> gaps) { block_.device.write(gaps_, 0, gaps); }
    void mark() { block_.device.copy(gaps_, stash_); }
    void rewind() { block_.device.copy(stash_, gaps_); }

private:
    void upload_geometry();

    BoundaryKernels& boundaries_;
    Block& block_;
    const Buffer& settings_;
    std::vector<Face> faces_;
    std::vector<int> faces_up_to_level_;
    Buffer table_;
    Buffer geometry_;
    Buffer gaps_;
    Buffer stash_;
    Buffer history_;
    Buffer integrals_;
    Kernel kernel_;
};

}  // namespace hexflux
