#pragma once

#include <string>
#include <vector>

namespace npuwb {

/// The paths that the Runs page takes from those that are opened together.
struct RunContent {
    /// Folders of runs.
    std::vector<std::string> runs;
    std::vector<std::string> models;
    /// Arrays that came with a model, or were dropped on its form.
    std::vector<std::string> inputs;
    /// For `sortContent`.
    std::vector<std::string> others;
};

/// A SavedModel, a Keras .h5, a frozen graph or a checkpoint's .meta. Nothing is loaded.
bool looksLikeModel(const std::string& path);

RunContent sortRunContent(const std::vector<std::string>& paths, bool isFormShown = false);

}  // namespace npuwb
