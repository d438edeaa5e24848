#pragma once

#include <span>

#include "hexflux/core/error.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/hdf5/type.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux::h5 {

/// Call before any other use of the library, and before MPI starts.
void initialise();

/// An open HDF5 file. Objects are named by their paths, and groups are made as needed.
/// Failures throw InputError when reading and IoError when writing, and name the file.
class File {
public:
    /// A growing dataset is stored in chunks of whole rows, each at most one row longer than this.
    static constexpr size_t kValuesInChunk = 4096;

    static bool is_hdf5(const Path& path);
    static File read(const Path& path) { return read(path, path); }

    /// `shown` is the name for messages, where a file has a temporary one.
    static File read(const Path& path, const Path& shown);
    /// Opens a file that is in memory. Its datasets may be stored in `shown`.
    static File read_image(std::string image, const Path& shown);
    static File create(const Path& path, const Path& shown);

    /// Opens an existing file on every rank, for write_rows(). Collective, as are flush() and
    /// close().
    static File open_parallel(const Path& path, const Path& shown, const Communicator& comm);

    /// Opens an existing file for changes, whether or not another program is reading it.
    static File update(const Path& path);

    /// Flushes every rank's writes to the disk.
    void flush();

    /// Closes the file and, unlike the destructor, throws on failure.
    void close();

    /// Whether the file describes a dataset in a way that this build's HDF5 does not know.
    bool needs_later_library() const;

    bool has(const std::string& name) const;
    Names children(const std::string& group) const;
    Shape shape(const std::string& name) const;

    Type stored_type(const std::string& name) const;

    /// The length of an array within a dataset's records.
    size_t field_length(const std::string& name, const std::string& field) const;

    /// Reads part of the first dimension.
    void read_rows(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                   void* data) const;
    /// Reads the rows with these numbers, which must be in increasing order.
    void read_rows(const std::string& name, const Type& type, const std::vector<hsize_t>& rows,
                   void* data) const;
    /// Reads part of the last dimension.
    void read_columns(const std::string& name, hsize_t first, hsize_t count, double* data) const;
    std::string read_text(const std::string& name) const;
    Names read_texts(const std::string& name) const;
    std::vector<double> read_attribute(const std::string& name, const std::string& attribute) const;

    std::string axis_label(const std::string& name, unsigned axis) const;

    /// A small dataset's numbers, whether it is an array or one record.
    std::vector<double> read_numbers(const std::string& name) const;

    /// All of a dataset, with its last dimension fastest.
    template <class T>
    std::vector<T> read_values(const std::string& name, const Type& type = Type::of<T>()) const {
        std::vector<T> values(count_of(name, sizeof(T)));
        read_all(name, type, values.size(), static_cast<void*>(values.data()));
        return values;
    }

    template <class T>
    T read_scalar(const std::string& name) const {
        T value{};
        read_all(name, Type::of<T>(), 1, &value);
        return value;
    }

    /// Creates a dataset and allocates its space without writing it.
    void allocate(const std::string& name, const Type& type, const Shape& shape);
    /// Makes an empty dataset of doubles, whose first dimension resize() can change.
    void allocate_growing(const std::string& name, const Shape& row);
    void resize(const std::string& name, hsize_t rows);
    void remove(const std::string& name);
    void label_axis(const std::string& name, unsigned axis, const std::string& label);
    /// Attaches the dataset `scale` as the dimension scale of one axis of the dataset `name`.
    void attach_scale(const std::string& name, unsigned axis, const std::string& scale,
                      const std::string& title);
    void write_rows(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                    const void* data);

    /// An empty shape makes a scalar.
    void write(const std::string& name, const Type& type, const Shape& shape, const void* data);
    void write_text(const std::string& name, std::string_view text);
    void write_texts(const std::string& name, const Names& texts);
    void write_attribute(const std::string& name, const std::string& attribute, const Type& type,
                         const Shape& shape, const void* data);

    template <class T>
    void write(const std::string& name, const std::vector<T>& values) {
        write(name, Type::of<T>(), {values.size()}, values.data());
    }

    template <class T>
    void write_scalar(const std::string& name, T value) {
        write(name, Type::of<T>(), {}, &value);
    }

private:
    File(const Path& shown, bool writing) : shown_(shown.string()), writing_(writing) {}

    template <class Status>
    Status check(Status status, const std::string& name) const;
    Handle dataset(const std::string& name) const;
    void create_dataset(const std::string& name, const Type& type, const Handle& space,
                        const Handle& creation);
    /// Refuses more values of this size than the file could hold, as a damaged one may claim.
    size_t count_of(const std::string& name, size_t value_bytes) const;
    void read_all(const std::string& name, const Type& type, size_t count, void* data) const;

    template <class Transfer>
    void in_pieces(const std::string& name, const Type& type, hsize_t first, hsize_t count,
                   Transfer transfer) const;

    Handle handle_;
    std::string shown_;
    bool writing_;
    std::uintmax_t bytes_ = 0;  // The file's size, if it is open for reading.
};

}  // namespace hexflux::h5
