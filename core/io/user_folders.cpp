#include "core/io/user_folders.h"

#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "core/base/error.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::string variableOr(const char* name, const std::string& otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace

std::string userFolder(UserFolder kind) {
    constexpr std::array<std::pair<const char*, const char*>, 3> places = {
        {{"XDG_CACHE_HOME", "/.cache"}, {"XDG_DATA_HOME", "/.local/share"}, {"XDG_STATE_HOME", "/.local/state"}}};
    const auto [variable, inHome] = places.at(static_cast<std::size_t>(kind));
    return absolutePath(variableOr(variable, variableOr("HOME", ".") + inHome) + "/npu-workbench");
}

void makePrivateFolder(const std::string& path) {
    std::error_code failure;
    if (std::filesystem::create_directories(path, failure); failure) {
        throw Error::in(path, msg("it cannot be created: {}. Choose another folder.", systemReason(failure.value())));
    }
    // Some file systems have no modes, so a failure is ignored.
    ::chmod(path.c_str(), S_IRWXU);
}

bool isCommonGround(const std::string& folder) {
    const std::string real = realPath(folder);
    return parentFolder(real) == "/home" || real == "/tmp" || real == realPath(variableOr("TMPDIR", "/tmp")) ||
           liesWithin(realPath(variableOr("HOME", "/")), real);
}

}  // namespace npuwb
