#include "hexflux/core/error.hpp"

#include <filesystem>
#include <new>

namespace hexflux {

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return DeviceError("the host is out of memory; use more nodes or a smaller mesh");
    } catch (const std::filesystem::filesystem_error& error) {
        return IoError("{}: {}", error.path1().string(), error.code().message());
    } catch (const std::exception& error) {
        return InternalError("internal error: {}", error.what());
    }
}

}  // namespace hexflux
