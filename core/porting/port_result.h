#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/io/files.h"
#include "core/porting/api_support.h"
#include "core/porting/rule.h"
#include "core/source/source_text.h"
#include "core/source/text_edit.h"

namespace npuwb {

/// A line that a fix needs where its file imports TensorFlow. Those of all applied fixes are merged.
struct HeaderLine {
    /// The order in which they are written.
    enum class Stage { Standard, Package, Names, Options, Start, AfterStart, Helpers };

    Stage stage = Stage::Names;
    /// With a module, `text` is a name to import from it; without, a statement.
    std::string module;
    std::string text;

    /// Where it goes, and whether under `if __name__ == "__main__":`. Both are set after the rules have run.
    std::size_t offset = 0;
    bool isGuarded = false;

    auto operator<=>(const HeaderLine&) const = default;
};

/// The unit of review: edits that are applied whole or not at all.
struct Fix {
    /// Made of the rule, the file and a hash of the code, so that it survives edits elsewhere.
    std::string id;
    const Rule* rule = nullptr;
    /// Its place, and what it changes.
    Finding finding;
    /// The code that it is about, in the original text.
    TextRange code;
    std::vector<TextEdit> edits;
    std::vector<HeaderLine> header;
    /// Fixes of the same file, by index, that are applied whenever this one is: the adapter's import.
    std::vector<std::size_t> needs;
    /// It is applied only if all these fixes are applied. For example, Horovod's import is removed only if all its uses
    /// are.
    std::vector<std::size_t> onlyWith;
    /// The user does not decide on it. It is applied exactly when another fix needs it.
    bool followsOthers = false;
    /// The code does not show that the fix is right here, so it is applied only if the user approves it.
    bool isOffered = false;
};

struct ApiUse {
    std::string name;
    std::size_t line = 0;
    ApiStatus status = ApiStatus::Unlisted;
    /// The workbook's own words.
    std::string advice;
};

/// A file that was analysed, or a new one.
struct PortedFile {
    /// Relative to the source folder.
    std::string path;
    SourceLanguage language = SourceLanguage::Python;
    /// Empty for a new file, and for one that could not be read as text.
    SourceText source;
    FileStamp stamp;
    bool isEntry = false;
    bool isNew = false;
    /// These describe only the code that an entry script reaches. Loading a model means loading its graph, and not only
    /// its weights.
    bool loadsModel = false;
    bool restoresWeights = false;
    bool hasAdapterOperators = false;
    /// Also only for reached code: the literal paths in the calls that load a model, whether one of those calls has a
    /// computed path, and the other strings that may be a path.
    std::vector<std::string> loadedPaths;
    bool computesModelPath = false;
    std::vector<std::string> otherPaths;
    /// Both in the order of their lines.
    std::vector<Fix> fixes;
    std::vector<Finding> findings;
    /// Findings in code that no entry script reaches. They keep their rule's level, but none counts as an error.
    std::vector<Finding> unreached;
    std::vector<ApiUse> apiUses;
    /// The porting findings and fixes that a comment silences.
    std::vector<Finding> silenced;
};

/// Any file, folder or link in the source folder.
struct TreeEntry {
    enum class Kind { Folder, File, Link };

    std::string path;
    Kind kind = Kind::File;
    unsigned permissions = 0;
    unsigned group = 0;
    std::uint64_t size = 0;
};

struct PortResult {
    PortRequest request;
    Target target = Target::Tf1;
    /// Why that target.
    Message targetReason;
    /// Which API support list was used.
    Message apiSource;
    bool usesWorkbook = false;
    /// In the order of their paths.
    std::vector<PortedFile> files;
    /// Those that belong to no analysed file.
    std::vector<Finding> findings;
    /// Everything that goes into the ported folder, parents first.
    std::vector<TreeEntry> tree;
};

}  // namespace npuwb
