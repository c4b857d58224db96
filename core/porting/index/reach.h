// Which code is reached when a part of the source code runs.
#pragma once

#include "core/porting/index/project_index.h"

namespace npuwb {

/// What code does, directly or through the code that it refers to.
struct Traits {
    enum Flag : unsigned {
        ImportsFramework = 1U << 0U,
        /// Any TensorFlow operation beyond reading and writing data.
        Computes = 1U << 1U,
        /// It makes a session, an Estimator, a Keras model, a graph function or a training step.
        RunsModel = 1U << 2U,
        BuildsKerasModel = 1U << 3U,
        OpensDevice = 1U << 4U,
        SetsEnvironment = 1U << 5U,
        /// It loads a module whose name is computed, so it may reach anything.
        ImportsByName = 1U << 6U,
        /// It gives Keras a session, or runs it inside an Estimator.
        RunsKerasItself = 1U << 7U,
        /// Layers, variables and the like, which a library may also make as it is imported.
        UsesModelParts = 1U << 8U,
    };
    unsigned flags = 0;

    bool hasAny(unsigned wanted) const { return (flags & wanted) != 0; }
};

/// A file's parts are its top-level code, the code under its main guard, and each outermost function and class.
class Reach {
public:
    explicit Reach(const ProjectIndex& index);

    /// The traits of running a file as a script.
    Traits ofRun(std::size_t file) const;
    /// Whether `setup.py` installs one of the file's functions as a command.
    bool isConsoleScript(std::size_t file) const { return files_[file].isConsoleScript; }
    Traits ofImport(const Import& entry) const;
    /// The traits of the names in a call, without the imports of its file.
    Traits ofCall(Node call) const;
    /// The traits of all the source code together.
    Traits ofProject() const { return project_; }

    /// Until this is called, everything counts as reached.
    void startFrom(const std::vector<std::size_t>& entryScripts);
    bool isReached(std::size_t file) const;
    /// Code outside a function's body runs whenever its file does.
    bool isReached(std::size_t file, std::size_t offset) const;

private:
    struct Part {
        Traits traits;
        std::vector<std::size_t> leadsTo;
        bool isReached = true;
    };
    struct FileParts {
        /// The index of the file's first part, which is its top-level code. The main guard follows, then the
        /// definitions.
        std::size_t first = 0;
        std::vector<Node> definitions;
        bool isConsoleScript = false;
    };
    std::size_t partOf(Node node) const;
    std::vector<std::size_t> partsNamedBy(const ProjectIndex::Link& link) const;
    void addDefinitionsOf(std::size_t file, std::vector<std::size_t>& parts) const;
    void describeParts(std::size_t file);
    void addConsoleScripts();
    void spreadTraits();

    const ProjectIndex& index_;
    std::vector<FileParts> files_;
    std::vector<Part> parts_;
    Traits project_;
};

}  // namespace npuwb
