#include "hexflux/setup/schemas.hpp"

#include "hexflux/adapt/settings.hpp"
#include "hexflux/mesh/periodic_axes.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

std::vector<const SectionSchema*> fixed_schemas() {
    std::vector<const SectionSchema*> schemas = problem_schemas();
    schemas.insert(schemas.begin() + 4, {&time_schema(), &adapt_schema()});
    schemas.push_back(&periodic_schema());
    schemas.push_back(&device_schema());
    for (const PluginType* type : plugin_types()) schemas.push_back(&type->schema);
    return schemas;
}

std::string ini_reference() {
    std::string page =
        "# INI reference\n\n`hexflux keys` prints this page from the declarations that the program "
        "reads its input with. "
        "[Input](input.md) describes the syntax and the expressions.\n\n## Sections\n";
    for (const SectionSchema* schema : fixed_schemas()) page += "\n" + markdown(*schema);
    page +=
        "\n## Boundaries\n\nEach boundary of the mesh needs one section, with its name, unless "
        "[free-stream](../guides/free-stream.md#boundaries) supplies it. "
        "Expressions are over x, y, z and t.\n";
    for (const SectionSchema& schema : boundary_schemas()) page += "\n" + markdown(schema);
    return page;
}

}  // namespace hexflux
