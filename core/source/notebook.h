#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/source/notebook_json.h"

namespace npuwb {

/// A Jupyter notebook as one script, in which each code cell starts with a line `# In cell N`.
class Notebook {
public:
    /// Throws `Error` if the text is not a notebook, or has more code than a source file may have.
    explicit Notebook(std::string json);

    /// Empty for a notebook of another language.
    const std::string& script() const { return script_; }
    /// The script as a Python parser can take it, with the same offsets; see `PythonOfCell`.
    const std::string& code() const { return code_; }
    const std::vector<TextRange>& commands() const { return commands_; }
    /// The offset of the first syntax error in each cell that has one.
    const std::vector<std::size_t>& syntaxErrors() const { return syntaxErrors_; }
    /// The kernel's language, unless that is Python.
    std::string_view otherLanguage() const;

    /// The number of the cell at an offset of the script, and where that cell's `# In cell N` starts.
    std::pair<std::size_t, std::size_t> cellAt(std::size_t offset) const;

    /// The file with an edited script put back; only the lines that differ change. Throws `Error` if the edit has
    /// damaged a line that starts a cell.
    std::string withScript(std::string_view edited) const;

private:
    struct Cell {
        std::size_t start = 0;
        /// What IPython takes off the start of each line: the first line's indentation, or a pasted prompt.
        std::string margin;
        /// As the script has them: without the margin, and each with a line end.
        std::vector<std::string> lines;
    };

    void addCell(const StoredCell& stored);
    std::string headingOf(const StoredCell& cell) const;
    std::vector<std::vector<std::string_view>> linesByCell(std::string_view edited) const;
    TextEdit editOf(std::size_t index, const std::vector<std::string_view>& lines) const;

    std::string json_;
    StoredNotebook stored_;
    /// This mark distinguishes the headings from lines in the cells that look like headings.
    std::string headingMark_;
    std::vector<Cell> cells_;
    std::string script_;
    std::string code_;
    std::vector<TextRange> commands_;
    std::vector<std::size_t> syntaxErrors_;
};

}  // namespace npuwb
