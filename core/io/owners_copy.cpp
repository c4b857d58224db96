#include "core/io/owners_copy.h"

#include "core/base/secrets.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/io/sha256.h"
#include "core/io/user_folders.h"

namespace npuwb {
namespace {

std::string ownersCopyPath(std::string_view name, const Json& masked) {
    return userFolder(UserFolder::State) + "/private/" +
           sha256(*bytesInMemory({}, std::string(name) + toText(masked, -1))) + ".json";
}

}  // namespace

void keepOwnersCopy(std::string_view name, const Json& whole) {
    const std::string path = ownersCopyPath(name, withoutSecrets(whole));
    if (const std::string text = toText(whole); !pathExists(path) || readFile(path) != text) {
        makePrivateFolder(parentFolder(path));
        writeFile(path, text, ownerOnly);
    }
}

std::optional<Json> findOwnersCopy(std::string_view name, const Json& masked) {
    const std::string path = ownersCopyPath(name, masked);
    return pathExists(path) ? std::optional(parseJson(*openFile(path))) : std::nullopt;
}

}  // namespace npuwb
