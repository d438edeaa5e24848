#pragma once

#include "hexflux/drawing/flat_view.hpp"
#include "hexflux/drawing/picture.hpp"
#include "hexflux/drawing/scene.hpp"

namespace hexflux {

/// Paints the snapshots of one picture or movie, all in the view that suits the first one painted.
class FlowPainter {
public:
    FlowPainter(const Mesh& mesh, const PictureSubject& subject, PictureOptions options,
                bool is_movie);

    /// The first of the quantities gives the colour. `mesh` is the flow's, and may be refined
    /// otherwise than the last.
    Image paint(const std::shared_ptr<const Mesh>& mesh, StoredFlow& flow, Quantities& quantities);

private:
    Image paint_flat(StoredFlow& flow, Quantities& quantities);
    void choose_flat_view(const StoredFlow& flow);
    Image paint_scene(StoredFlow& flow, Quantities& quantities);
    void add_streamlines(StoredFlow& flow, Quantities& quantities, const std::vector<Patch>& walls,
                         Scene& scene) const;

    std::shared_ptr<const Mesh> mesh_;
    const PictureSubject& subject_;
    PictureOptions options_;
    int samples_;
    std::vector<Motion> copies_;
    std::vector<Vec> seeds_;
    std::vector<int> held_;
    std::optional<FlatView> view_;
    std::optional<PixelGrid> grid_;
};

}  // namespace hexflux
