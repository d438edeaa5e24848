#include "hexflux/hdf5/file.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include <hdf5_hl.h>

namespace hexflux::h5 {
namespace {

constexpr size_t kLargestTransfer = size_t{1} << 30;

// The innermost entry of the library's error stack, which is the cause.
std::string last_cause() {
    std::string cause;
    const auto visit = [](unsigned, const H5E_error2_t* error, void* out) -> herr_t {
        *static_cast<std::string*>(out) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, visit, &cause);
    constexpr std::string_view kSystem = "error message = '";
    if (const size_t at = cause.find(kSystem); at != std::string::npos) {
        const size_t start = at + kSystem.size();
        return cause.substr(start, cause.find('\'', start) - start);
    }
    return cause;
}

Handle space_of(const Shape& shape) {
    return Handle(shape.empty()
                      ? H5Screate(H5S_SCALAR)
                      : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

size_t values_in(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

}  // namespace

void initialise() {
    // The library's own clean-up crashes on a file that failed to close, as on a full disk.
    H5dont_atexit();
    // Locks fail on many cluster file systems, and only one job writes to any file.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

template <class Status>
Status File::check(Status status, const std::string& name) const {
    if (status >= 0) return status;
    const std::string cause = last_cause();
    if (writing_) throw IoError("cannot write {}: {}", shown_, cause);
    throw InputError("{} is damaged, or another kind of file: cannot read {} ({})", shown_, name,
                     cause);
}

bool File::is_hdf5(const Path& path) {
    return H5Fis_hdf5(path.c_str()) > 0;
}

File File::read(const Path& path, const Path& shown) {
    require_readable(path);
    File file(shown, false);
    file.handle_ =
        Handle(file.check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "it as HDF5"));
    file.bytes_ = file_size(path);
    return file;
}

File File::read_image(std::string image, const Path& shown) {
    File file(shown, false);
    file.handle_ =
        Handle(file.check(H5LTopen_file_image(image.data(), image.size(), 0), "it as HDF5"));
    file.bytes_ = file_size(shown);
    return file;
}

File File::create(const Path& path, const Path& shown) {
    File file(shown, true);
    // This format checksums the file's structure, and every HDF5 since 1.8 reads it.
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18);
    file.handle_ =
        Handle(file.check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()), ""));
    return file;
}

File File::open_parallel(const Path& path, const Path& shown, const Communicator& comm) {
    File file(shown, true);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    if (comm.size() > 1) H5Pset_fapl_mpio(access.id(), comm.handle(), MPI_INFO_NULL);
    file.handle_ = Handle(file.check(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.id()), ""));
    return file;
}

File File::update(const Path& path) {
    File file(path, true);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access.id(), false, true);
    file.handle_ = Handle(file.check(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.id()), ""));
    return file;
}

void File::flush() {
    check(H5Fflush(handle_.id(), H5F_SCOPE_GLOBAL), "");
}
void File::close() {
    check(H5Fclose(handle_.release()), "");
}

bool File::needs_later_library() const {
    const auto visit = [](hid_t group, const char* name, const H5L_info_t*, void*) -> herr_t {
        const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
        if (object >= 0) return H5Oclose(object);
        return last_cause().find("bad version number") != std::string::npos ? 1 : 0;
    };
    return H5Lvisit(handle_.id(), H5_INDEX_NAME, H5_ITER_NATIVE, visit, nullptr) > 0;
}

bool File::has(const std::string& name) const {
    return H5Lexists(handle_.id(), name.c_str(), H5P_DEFAULT) > 0;
}

Names File::children(const std::string& group) const {
    Names names;
    const auto visit = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
        static_cast<Names*>(out)->emplace_back(name);
        return 0;
    };
    check(H5Literate_by_name(handle_.id(), group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                             visit, &names, H5P_DEFAULT),
          group);
    return names;
}

Handle File::dataset(const std::string& name) const {
    return Handle(check(H5Dopen2(handle_.id(), name.c_str(), H5P_DEFAULT), name));
}

Type File::stored_type(const std::string& name) const {
    return Type(check(H5Dget_type(dataset(name).id()), name));
}

Shape File::shape(const std::string& name) const {
    const Handle space(check(H5Dget_space(dataset(name).id()), name));
    Shape extents(check(H5Sget_simple_extent_ndims(space.id()), name));
    H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr);
    return extents;
}

size_t File::count_of(const std::string& name, size_t value_bytes) const {
    // Deflate packs at most 1032 to 1, and a value may take 8 times its stored size in memory.
    constexpr double kGreatestGrowth = 8 * 1032;
    const Shape extents = shape(name);
    const double claimed = std::accumulate(extents.begin(), extents.end(),
                                           static_cast<double>(value_bytes), std::multiplies());
    const bool is_packed =
        H5Pget_nfilters(Handle(H5Dget_create_plist(dataset(name).id())).id()) > 0;
    if (claimed > (is_packed ? kGreatestGrowth : 8) * static_cast<double>(bytes_))
        throw InputError("{} is damaged: {} is larger than the file", shown_, name);
    return values_in(extents);
}

size_t File::field_length(const std::string& name, const std::string& field) const {
    const Type record = stored_type(name);
    const int index = check(H5Tget_member_index(record.id(), field.c_str()), name + "." + field);
    const Type array(H5Tget_member_type(record.id(), index));
    return array.bytes() / Type(check(H5Tget_super(array.id()), name + "." + field)).bytes();
}

template <class Transfer>
void File::in_pieces(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                     Transfer transfer) const {
    Shape extents = shape(name);
    if (extents.empty() || first + count > extents[0])
        throw InputError("{} is damaged: {} is too short", shown_, name);
    Handle set = dataset(name);
    extents[0] = 1;
    const size_t row_bytes = std::max<size_t>(1, values_in(extents) * type.bytes());
    const hsize_t most_rows = std::max<size_t>(1, kLargestTransfer / row_bytes);
    for (hsize_t done = 0; done < count; done += most_rows) {
        Shape start(extents.size());
        start[0] = first + done;
        extents[0] = std::min(most_rows, count - done);
        const Handle in_file(H5Dget_space(set.id()));
        H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, extents.data(),
                            nullptr);
        check(transfer(set.id(), space_of(extents).id(), in_file.id(), done * row_bytes), name);
    }
    check(H5Dclose(set.release()),
          name);  // Cached chunks and small writes reach the disk only here.
}

void File::read_rows(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                     void* data) const {
    in_pieces(name, type, first, count,
              [&](hid_t set, hid_t in_memory, hid_t in_file, size_t offset) {
                  return H5Dread(set, type.id(), in_memory, in_file, H5P_DEFAULT,
                                 static_cast<char*>(data) + offset);
              });
}

void File::read_rows(const std::string& name, const Type& type, const std::vector<hsize_t>& rows,
                     void* data) const {
    const Handle set = dataset(name);
    const Handle in_file(H5Dget_space(set.id()));
    Shape extents = shape(name);
    Shape start(extents.size());
    for (size_t first = 0; first < rows.size(); first += extents[0]) {
        start[0] = rows[first];
        extents[0] = 1;
        while (first + extents[0] < rows.size() &&
               rows[first + extents[0]] == start[0] + extents[0])
            ++extents[0];
        H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, extents.data(),
                            nullptr);
        check(H5Dread(set.id(), type.id(), space_of(extents).id(), in_file.id(), H5P_DEFAULT, data),
              name);
        data = static_cast<char*>(data) + values_in(extents) * type.bytes();
    }
}

void File::read_columns(const std::string& name, hsize_t first, hsize_t count, double* data) const {
    const Handle set = dataset(name);
    const Handle in_file(H5Dget_space(set.id()));
    Shape extents = shape(name);
    Shape start(extents.size());
    start.at(start.size() - 1) = first;
    extents.back() = count;
    H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, extents.data(),
                        nullptr);
    check(H5Dread(set.id(), H5T_NATIVE_DOUBLE, space_of(extents).id(), in_file.id(), H5P_DEFAULT,
                  data),
          name);
}

void File::write_rows(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                      const void* data) {
    in_pieces(name, type, first, count,
              [&](hid_t set, hid_t in_memory, hid_t in_file, size_t offset) {
                  return H5Dwrite(set, type.id(), in_memory, in_file, H5P_DEFAULT,
                                  static_cast<const char*>(data) + offset);
              });
}

void File::read_all(const std::string& name, const Type& type, size_t count, void* data) const {
    if (values_in(shape(name)) != count)
        throw InputError("{} is damaged: {} has the wrong size", shown_, name);
    check(H5Dread(dataset(name).id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, data), name);
}

Names File::read_texts(const std::string& name) const {
    const Handle set = dataset(name);
    const Type type(check(H5Dget_type(set.id()), name));
    const size_t width = type.bytes();
    const size_t count = count_of(name, width);
    if (H5Tget_class(type.id()) != H5T_STRING) throw InputError("{}: {} is not text", shown_, name);
    if (H5Tis_variable_str(type.id()) > 0) {
        Names texts;
        for (char* text : read_values<char*>(name, type)) {
            texts.emplace_back(text != nullptr ? text : "");
            H5free_memory(text);
        }
        return texts;
    }
    std::string all(count * width, '\0');
    check(H5Dread(set.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()), name);
    Names texts;
    for (size_t i = 0; i < count; ++i)
        texts.emplace_back(&all[i * width], strnlen(&all[i * width], width));
    return texts;
}

std::string File::read_text(const std::string& name) const {
    return join(read_texts(name), "");
}

std::vector<double> File::read_numbers(const std::string& name) const {
    const Type stored = stored_type(name);
    const Names fields = stored.fields();
    if (fields.empty()) return read_values<double>(name);
    std::vector<double> values(fields.size());
    Type record = Type::record(values.size() * sizeof(double));
    for (size_t i = 0; i < fields.size(); ++i)
        record.add(fields[i], i * sizeof(double), Type::of<double>());
    read_all(name, record, 1, values.data());
    return values;
}

std::vector<double> File::read_attribute(const std::string& name,
                                         const std::string& attribute) const {
    const std::string both = name + "." + attribute;
    const Handle handle(check(H5Aopen(dataset(name).id(), attribute.c_str(), H5P_DEFAULT), both));
    std::vector<double> values(
        check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(handle.id())).id()), both));
    check(H5Aread(handle.id(), H5T_NATIVE_DOUBLE, values.data()), both);
    return values;
}

void File::create_dataset(const std::string& name, const Type& type, const Handle& space,
                          const Handle& creation) {
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links.id(), 1);
    const hid_t set = check(H5Dcreate2(handle_.id(), name.c_str(), type.id(), space.id(),
                                       links.id(), creation.id(), H5P_DEFAULT),
                            name);
    check(H5Dclose(set), name);
}

void File::allocate(const std::string& name, const Type& type, const Shape& shape) {
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER);
    create_dataset(name, type, space_of(shape), creation);
}

void File::allocate_growing(const std::string& name, const Shape& row) {
    const auto with_rows = [&](hsize_t rows) {
        Shape shape = row;
        shape.insert(shape.begin(), rows);
        return shape;
    };
    const int rank = static_cast<int>(row.size()) + 1;
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(creation.id(), rank, with_rows(1 + kValuesInChunk / values_in(row)).data());
    create_dataset(
        name, Type::of<double>(),
        Handle(H5Screate_simple(rank, with_rows(0).data(), with_rows(H5S_UNLIMITED).data())),
        creation);
}

void File::resize(const std::string& name, hsize_t rows) {
    Shape extents = shape(name);
    extents.at(0) = rows;
    Handle set = dataset(name);
    check(H5Dset_extent(set.id(), extents.data()), name);
    check(H5Dclose(set.release()), name);
}

void File::remove(const std::string& name) {
    check(H5Ldelete(handle_.id(), name.c_str(), H5P_DEFAULT), name);
}

void File::label_axis(const std::string& name, unsigned axis, const std::string& label) {
    check(H5DSset_label(dataset(name).id(), axis, label.c_str()), name);
}

std::string File::axis_label(const std::string& name, unsigned axis) const {
    const Handle set = dataset(name);
    std::string label(check(H5DSget_label(set.id(), axis, nullptr, 0), name), '\0');
    check(H5DSget_label(set.id(), axis, label.data(), label.size() + 1), name);
    return label;
}

void File::attach_scale(const std::string& name, unsigned axis, const std::string& scale,
                        const std::string& title) {
    check(H5DSset_scale(dataset(scale).id(), title.c_str()), scale);
    check(H5DSattach_scale(dataset(name).id(), dataset(scale).id(), axis), name);
}

void File::write(const std::string& name, const Type& type, const Shape& shape, const void* data) {
    allocate(name, type, shape);
    if (values_in(shape) == 0) return;
    Handle set = dataset(name);
    check(H5Dwrite(set.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, data), name);
    check(H5Dclose(set.release()), name);  // Small writes reach the disk only here.
}

void File::write_text(const std::string& name, std::string_view text) {
    write(name, Type::text(text.size()), {}, std::string(text).c_str());
}

void File::write_texts(const std::string& name, const Names& texts) {
    size_t width = 1;
    for (const std::string& text : texts) width = std::max(width, text.size());
    std::string all;
    for (const std::string& text : texts) all.append(text).append(width - text.size(), '\0');
    write(name, Type::text(width), {texts.size()}, all.data());
}

void File::write_attribute(const std::string& name, const std::string& attribute, const Type& type,
                           const Shape& shape, const void* data) {
    const Handle handle(check(H5Acreate2(dataset(name).id(), attribute.c_str(), type.id(),
                                         space_of(shape).id(), H5P_DEFAULT, H5P_DEFAULT),
                              name));
    check(H5Awrite(handle.id(), type.id(), data), name);
}

}  // namespace hexflux::h5
