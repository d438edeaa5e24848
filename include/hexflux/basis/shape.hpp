#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// A point of an equispaced lattice, as its steps along the reference axes from the first corner.
using LatticePoint = std::array<int, 3>;

inline constexpr int kMostFaces = 6;

class Shape;

/// Shapes in alphabetical order, which is that of files and of a mesh's elements.
using Shapes = std::vector<const Shape*>;

/// A reference element inside [-1, 1]^dims, with its faces and its space of functions. There is one
/// object for each shape, so they compare by address. Each is defined in src/basis/shapes.
class Shape {
public:
    struct Face {
        const Shape* shape;
        std::vector<int> corners;  ///< The element's corners, in the order of the face's own.
        /// The face's number in mesh files, which also decides the left side of an interface.
        int file_number;
        Vec centre = {};  ///< Where the face's own coordinates are zero.
        std::array<Vec, 2> axes = {};
        /// The outward normal. Its length is the face's area over that of its own reference shape.
        Vec normal = {};
        /// Whether its axes and its outward normal are right-handed; in 2D, z is its second axis.
        bool right_handed = true;

        /// The outward unit normal of a straight face with corners `at`, on a right-handed element.
        Vec outward_normal(std::span<const Vec> at) const;

        /// The element's coordinates of a point that is given in the face's own.
        Vec place(const Vec& at) const { return centre + at[0] * axes[0] + at[1] * axes[1]; }
    };

    /// One function of the orthonormal basis, at a point.
    struct Mode {
        double value;
        Vec slope;
    };

    /// A mode's degree along each of the shape's collapsed axes.
    using Degrees = std::array<int, 3>;

    static const Shape& line();
    static const Shape& tri();
    static const Shape& quad();
    static const Shape& tet();
    static const Shape& pri();
    static const Shape& pyr();
    static const Shape& hex();

    static constexpr int kCount = 7;
    static const Shapes& all();
    static Shapes with_dims(int dims);
    /// The line, the quadrilateral or the hexahedron.
    static const Shape& tensor(int dims);
    /// The line, the triangle or the tetrahedron.
    static const Shape& simplex(int dims) { return dims == 1 ? line() : dims == 2 ? tri() : tet(); }
    /// Returns null if no shape has this name.
    static const Shape* named(std::string_view name);

    Shape(const Shape&) = delete;
    Shape& operator=(const Shape&) = delete;
    virtual ~Shape() = default;

    bool operator==(const Shape& other) const { return this == &other; }

    int number = 0;  ///< The shape's index in all().
    int dims = 0;
    std::string_view name;    ///< As in files and INI sections, such as "tet".
    std::string_view noun;    ///< Such as "tetrahedron".
    std::string_view plural;  ///< Such as "tetrahedra".
    double volume = 0;
    /// Whether the shape is a product of lines, whose operators apply one axis at a time.
    bool is_tensor = false;
    /// Whether the space holds rational functions. Such a space is not closed under derivatives, so
    /// the scheme is in weak form on a quadrature rule, with each element's own mass matrix.
    bool is_rational = false;
    /// Whether it can be split into one quadrilateral or hexahedron at each corner.
    bool can_be_split = true;

    std::vector<Vec> corners;  ///< The same as lattice(1).
    /// A quad's or a hex's faces are numbered as in Lattice. A line has none.
    std::vector<Face> faces;
    std::vector<std::array<int, 2>> edges;  ///< Pairs of corners.

    /// The ways in which two sides may meet at a face of this shape. In orientation o, this side's
    /// corner q is the neighbour's corner orientations[o][q]. Only shapes of faces have them.
    std::vector<std::vector<int>> orientations;

    int face_count() const { return static_cast<int>(faces.size()); }
    int corner_count() const { return static_cast<int>(corners.size()); }
    /// The distinct shapes of its faces.
    Shapes face_shapes() const;
    Vec centroid() const;
    /// Whether the shape is a cross-section that is swept along this reference axis.
    virtual bool is_extruded_along(int /*axis*/) const { return is_tensor; }
    /// A point's image under the reflection that maps the shape onto itself.
    Vec mirrored(const Vec& at) const {
        return is_tensor ? Vec(-at[0], at[1], at[2]) : Vec(at[1], at[0], at[2]);
    }

    /// Whether an orientation reverses the face's handedness.
    bool mirrors(int orientation) const;
    /// The neighbour's coordinates of a point on this side's face.
    Vec oriented(const Vec& point, int orientation) const;
    /// The neighbour's number for each of this side's points, which must be symmetric.
    std::vector<int> oriented(std::span<const Vec> points, int orientation) const;

    /// The dimension of the space of this order, and so the number of solution points or nodes.
    virtual int size(int order) const = 0;

    /// The equispaced nodes of an element of this order, x fastest and z slowest.
    std::vector<LatticePoint> lattice_steps(int order) const;
    std::vector<Vec> lattice(int order) const;
    /// The indices in lattice() of the corners.
    std::vector<int> corner_nodes(int order) const;
    /// The indices in lattice() of a face's nodes, in the order of the face's own lattice.
    std::vector<int> face_nodes(int order, int face) const;
    /// The renumbering of lattice() that turns a left-handed element into a right-handed one.
    std::vector<int> mirrored_nodes(int order) const;

    /// The modes that span the space of this order. The first is the constant.
    std::vector<Degrees> modes(int order) const;
    /// The lowest order whose space holds this mode.
    virtual int order_of(const Degrees& mode) const = 0;
    virtual Mode mode_at(const Degrees& mode, const Vec& at) const = 0;

    /// How far a point is outside, in reference coordinates; it is negative inside.
    double outside(const Vec& at) const;
    /// The point itself if it is inside, and otherwise the nearest point of the surface.
    Vec clamped(const Vec& at) const;

    /// A point of the cube [-1, 1]^dims under the map that collapses the cube onto the shape.
    virtual Vec collapsed(const Vec& in_cube) const = 0;
    /// The Jacobian of collapsed() is the product over the axes of ((1 - x)/2) to these powers.
    std::array<int, 3> collapse_powers{};

protected:
    Shape() = default;

    virtual bool holds(const LatticePoint& steps, int order) const = 0;
    virtual Vec position_of(const LatticePoint& steps, int order) const;
    /// Works out the corners, the edges, the faces' geometry and the orientations.
    void complete();
};

/// The distinct shapes of the faces of these shapes.
Shapes face_shapes_of(const Shapes& shapes);

/// The equispaced nodes by which elements of one shape are given.
struct NodeSet {
    const Shape* shape = nullptr;
    int order = 1;
    /// Whether the metrics of any order give a face its exact vector area, as mortars need.
    bool has_exact_areas = false;

    int nodes() const { return shape->size(order); }
};

/// One value for each of some shapes.
template <class T>
class PerShape {
public:
    PerShape() = default;

    /// `make` is called with each shape.
    template <class Make>
    PerShape(const Shapes& shapes, const Make& make) {
        for (const Shape* shape : shapes) emplace(*shape, make(*shape));
    }

    template <class... Arguments>
    T& emplace(const Shape& shape, Arguments&&... arguments) {
        return values_[shape.number].emplace(std::forward<Arguments>(arguments)...);
    }

    bool has(const Shape& shape) const { return values_[shape.number].has_value(); }
    T& operator[](const Shape& shape) { return values_[shape.number].value(); }
    const T& operator[](const Shape& shape) const { return values_[shape.number].value(); }
    const std::optional<T>& find(const Shape& shape) const { return values_[shape.number]; }

    /// The shapes that have a value.
    Shapes shapes() const {
        Shapes held = Shape::all();
        std::erase_if(held, [&](const Shape* shape) { return !has(*shape); });
        return held;
    }

    bool empty() const { return shapes().empty(); }

private:
    std::array<std::optional<T>, Shape::kCount> values_;
};

}  // namespace hexflux
