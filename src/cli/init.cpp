#include <algorithm>
#include <vector>

#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

struct ExampleFile {
    std::string_view example;
    std::string_view name;
    std::string_view bytes;

    bool is_script() const { return bytes.starts_with("#!"); }
};

const std::vector<ExampleFile>& example_files() {
    using namespace std::string_view_literals;
    static const std::vector<ExampleFile> files{
#include "examples.inc"
    };
    return files;
}

}  // namespace

Names example_names() {
    Names names;
    for (const ExampleFile& file : example_files()) {
        if (!contains(names, file.example)) names.emplace_back(file.example);
    }
    return names;
}

void init_verb(const std::string& example, const Path& folder) {
    if (!contains(example_names(), example)) {
        throw InputError("there is no example '{}'{}; there are {}", example,
                         suggestion(example, example_names()), join(example_names()));
    }
    std::vector<ExampleFile> files = example_files();
    std::erase_if(files, [&](const ExampleFile& file) { return file.example != example; });
    require_writable_folder(folder);
    for (const ExampleFile& file : files) {
        if (const Path path = folder / file.name; exists(symlink_status(path)))
            throw InputError("{} would be written over; name another folder", path.string());
    }
    for (const ExampleFile& file : files) {
        const Path path = folder / file.name;
        write_file(path, file.bytes);
        if (file.is_script())
            permissions(path, std::filesystem::perms::owner_exec,
                        std::filesystem::perm_options::add);
        note("wrote {}{}", path.string(), file.name == "run" ? ", which runs the example" : "");
    }
}

}  // namespace hexflux
