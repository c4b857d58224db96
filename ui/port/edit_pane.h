#pragma once

#include <QFrame>

#include "ui/port/port_session.h"

class QLabel;

namespace npuwb::ui {

class CodeEditor;
class ElidedLabel;

/// The ported text of one file, to be edited beside its original. The session stores everything that is typed.
class EditPane : public QFrame {
public:
    /// It has a button for each of the two actions, and follows `wrap`.
    EditPane(PortSession& session, QAction* edit, QAction* wrap);

    /// Shows the file's text under the session's decisions, with what the lint says of the edits.
    void showFile(const PortPointer& result, const PortedFile& file);
    void goToLine(std::size_t line);

private:
    void followCursor();

    PortSession& session_;
    /// Keeps `file_` alive.
    PortPointer result_;
    const PortedFile* file_ = nullptr;
    /// For each line of the ported text.
    std::vector<std::size_t> originalLines_;
    ElidedLabel* title_;
    ElidedLabel* status_;
    QLabel* refusal_;
    CodeEditor* original_;
    CodeEditor* ported_;
};

}  // namespace npuwb::ui
