#include "core/project/run_content.h"

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/porting/port.h"
#include "core/project/dump_folders.h"
#include "core/runs/record.h"

namespace npuwb {

bool looksLikeModel(const std::string& path) {
    if (isFolder(path)) {
        return pathExists(path + "/saved_model.pb") && !looksLikeProject(path);
    }
    return isAnyOf(fileExtension(path), {".h5", ".hdf5", ".pb", ".meta"}) && pathExists(path) && !holdsGraph(path);
}

RunContent sortRunContent(const std::vector<std::string>& paths, bool isFormShown) {
    const bool takesInputs = isFormShown || std::ranges::any_of(paths, looksLikeModel);
    RunContent content;
    for (const std::string& path : paths) {
        const std::string whole = absolutePath(path);
        const std::string owner =
            isAnyOf(fileName(whole), {"run.json", "saved_model.pb"}) ? parentFolder(whole) : whole;
        if (isRunFolder(owner)) {
            content.runs.push_back(owner);
        } else if (looksLikeModel(whole)) {
            content.models.push_back(owner);
        } else if (takesInputs && isAnyOf(fileExtension(whole), {".npy", ".npz"})) {
            content.inputs.push_back(whole);
        } else {
            content.others.push_back(path);
        }
    }
    return content;
}

}  // namespace npuwb
