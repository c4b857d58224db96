#pragma once

#include <vector>

#include "core/report/finding.h"
#include "core/source/source_text.h"
#include "ui/code/scintilla.h"

namespace npuwb::ui {

/// Edits source text byte for byte. It has no undo history, because its owner handles undo. Lines count from 1.
class CodeEditor : public QsciScintillaBase {
    Q_OBJECT

public:
    CodeEditor();

    /// Keeps the place of the cursor, and emits nothing.
    void setText(const std::string& text, SourceLanguage language);
    std::string text() const;
    void setReadOnly(bool readOnly);
    void setWrapped(bool wrapped);
    /// Each is written under its line.
    void showFindings(const std::vector<Finding>& findings);
    std::size_t currentLine() const;
    void goToLine(std::size_t line);

Q_SIGNALS:
    void edited();
    void lineChanged();

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    long ask(unsigned message, std::size_t first = 0, long second = 0) const;
    void applyColours();
    void indentNewLine();

    SourceLanguage language_ = SourceLanguage::Other;
    bool isLoading_ = false;
    bool isChanged_ = false;
};

}  // namespace npuwb::ui
