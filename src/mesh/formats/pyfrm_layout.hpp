#pragma once

#include <algorithm>
#include <cstdint>

#include "hexflux/basis/shape.hpp"
#include "hexflux/hdf5/file.hpp"

// What the reader and the writer of .pyfrm files agree on.
namespace hexflux {

// A mesh has the earliest format that holds it, so that earlier releases open what they can. Format
// 2 added rotations, which a reader of format 1 could take for translations, format 3 the
// shapes other than quads and hexes, and format 4 hanging faces.
inline constexpr std::int64_t kMeshFormat = 4;
inline constexpr std::int64_t kFormatWithShapes = 3;
inline constexpr std::int64_t kFormatWithRotations = 2;
inline constexpr std::int64_t kFirstMeshFormat = 1;
inline constexpr const char* kPeriodicNames = "hexflux/periodic/names";
inline constexpr const char* kPeriodicMotions = "hexflux/periodic/motions";
inline constexpr const char* kFaceRotations = "hexflux/periodic/face-rotations";
inline constexpr const char* kFaceHalves = "hexflux/face-halves";
inline constexpr const char* kRoleBoundaries = "hexflux/roles/boundaries";
inline constexpr const char* kReferenceChord = "hexflux/reference-chord";
inline constexpr const char* kZoneNames = "hexflux/zones/names";
inline constexpr const char* kZoneStarts = "hexflux/zones/first-labels";
inline constexpr const char* kRoleNames = "hexflux/roles/roles";
inline constexpr size_t kNumbersInMotion = 7;
inline constexpr int kHighestFileOrder = 10;

#pragma pack(push, 1)
/// A face as PyFR names it: an entry of /codec, and an element.
struct FaceRecord {
    std::int16_t code;
    std::int64_t element;
};
#pragma pack(pop)

inline h5::Type face_type() {
    return h5::Type::record(sizeof(FaceRecord))
        .with("cidx", 0, h5::Type::of<std::int16_t>())
        .with("off", sizeof(std::int16_t), h5::Type::of<std::int64_t>());
}

inline std::string elements_path(const Shape& shape) {
    return fmt::format("eles/{}", shape.name);
}

inline std::string face_code(const Shape& shape, int face) {
    return fmt::format("{}/{}", elements_path(shape), shape.faces[face].file_number);
}

// A face's entry of /codec in version 2 of PyFR's format.
inline std::string later_face_code(const Shape& shape, int face) {
    return fmt::format("{}/face/{}", elements_path(shape), shape.faces[face].file_number);
}

// The length of a row of the faces' rotations or halves.
template <class Part>
hsize_t most_faces(const std::vector<Part>& parts) {
    size_t most = 0;
    for (const Part& part : parts) most = std::max(most, part.shape->faces.size());
    return most;
}

// A table of element by face, with a third dimension if a face has several numbers.
inline h5::Shape face_table_shape(hsize_t elements, hsize_t faces, hsize_t width) {
    return width == 1 ? h5::Shape{elements, faces} : h5::Shape{elements, faces, width};
}

}  // namespace hexflux
