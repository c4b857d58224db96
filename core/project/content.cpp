#include "core/project/content.h"

#include "core/base/document_json.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/porting/port.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

ContentKind detectContent(const std::string& path) {
    if (isFolder(path)) {
        return looksLikeProject(path) ? ContentKind::Source : ContentKind::Predictions;
    }
    const Bytes file = openFile(path);
    if (languageOfPath(path) != SourceLanguage::Other) {
        return ContentKind::Source;
    }
    if (isSavedDocument(*file)) {
        return ContentKind::Report;
    }
    if (looksLikeTensorFile(file)) {
        return ContentKind::Predictions;
    }
    throw Error::in(
        path, describeForeignFile(*file).value_or(
                  msg("this is not a kind of file that NPU Workbench opens. It takes predictions (JSON, "
                      ".npy, .npz, .bin, CSV or text), folders of them, Python and C++ projects, and saved reports.")));
}

}  // namespace npuwb
