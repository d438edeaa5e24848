#pragma once

#include "hexflux/config/schema.hpp"

namespace hexflux {

/// The schema of every section but the boundaries', whose names depend on the mesh.
std::vector<const SectionSchema*> fixed_schemas();

/// The reference page of the INI file, in Markdown.
std::string ini_reference();

}  // namespace hexflux
