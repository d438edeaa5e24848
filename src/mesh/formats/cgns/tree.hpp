#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hexflux/core/error.hpp"
#include "hexflux/core/files.hpp"

// The tree of nodes in a CGNS file, in either of its encodings. The library's own reading of that
// tree is not used, since it refuses files from a later release of the library.
namespace hexflux::cgns {

class Tree;

/// One node. Its Tree must outlive it. Failures throw an InputError.
class Node {
public:
    /// `is_linked` says that it is reached through a link, and so may be in another file.
    Node(const Tree& tree, double id, bool is_linked = false);

    std::string name;
    std::string label;

    /// In the file's order.
    std::vector<Node> children(std::string_view with_label) const;
    std::optional<Node> child(std::string_view named) const;
    Node required(std::string_view named) const;

    std::string text() const;
    std::vector<std::int64_t> integers() const;
    std::vector<double> numbers() const;

    /// The release of CGNS that wrote its file, in tenths: 34 for 3.4.
    int release() const;

    InputError damaged(std::string_view how) const;

private:
    std::vector<Node> all_children() const;
    template <class T>
    std::vector<T> values() const;

    const Tree* tree_;
    double id_;
    bool is_linked_;
};

class Tree {
public:
    Tree(const Path& path, std::string shown);
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;
    ~Tree();

    Node root() const;

private:
    friend class Node;

    void check(int status) const;

    std::string shown_;
    std::uintmax_t bytes_;
    int handle_ = 0;
    mutable std::optional<int> release_;
};

}  // namespace hexflux::cgns
