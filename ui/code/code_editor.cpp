#include "ui/code/code_editor.h"

#include <QKeyEvent>

#include <map>
#include <utility>

#include "core/base/line_wrap.h"
#include "core/base/strings.h"
#include "ui/code/colours.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

// Styles that no lexer uses.
constexpr int errorNoteStyle = 200;
constexpr int warningNoteStyle = 201;

}  // namespace

CodeEditor::CodeEditor() {
    setFrameShape(NoFrame);
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    ask(SCI_SETCODEPAGE, SC_CP_UTF8);
    ask(SCI_SETUNDOCOLLECTION, 0);
    ask(SCI_SETMODEVENTMASK, SC_MOD_INSERTTEXT | SC_MOD_DELETETEXT);
    ask(SCI_SETTABWIDTH, 4);
    ask(SCI_SETBACKSPACEUNINDENTS, 1);
    ask(SCI_SETEXTRAASCENT, 2);
    ask(SCI_SETEXTRADESCENT, 1);
    ask(SCI_SETMARGINTYPEN, 0, SC_MARGIN_NUMBER);
    ask(SCI_SETMARGINWIDTHN, 1, 0);
    ask(SCI_SETMARGINLEFT, 0, 8);
    ask(SCI_SETSCROLLWIDTH, 1);
    ask(SCI_SETSCROLLWIDTHTRACKING, 1);
    ask(SCI_SETWRAPINDENTMODE, SC_WRAPINDENT_INDENT);
    ask(SCI_ANNOTATIONSETVISIBLE, ANNOTATION_BOXED);
    // Scintilla's own signal comes in the middle of a change, when the text must not be touched.
    const auto tell = [this] {
        if (std::exchange(isChanged_, false)) {
            Q_EMIT edited();
        }
    };
    connect(this, &CodeEditor::SCEN_CHANGE, this, [this, tell] {
        isChanged_ = !isLoading_;
        QMetaObject::invokeMethod(this, tell, Qt::QueuedConnection);
    });
    connect(this, &CodeEditor::SCN_UPDATEUI, this, [this](int what) {
        if ((what & SC_UPDATE_SELECTION) != 0) {
            Q_EMIT lineChanged();
        }
    });
    applyColours();
}

long CodeEditor::ask(unsigned message, std::size_t first, long second) const {
    return SendScintilla(message, first, second);
}

void CodeEditor::applyColours() {
    const Theme& theme = currentTheme();
    applyCodeColours(*this, language_);
    const auto paint = [this](unsigned long style, const QColor& text, const QColor& background) {
        SendScintilla(SCI_STYLESETFORE, style, text);
        SendScintilla(SCI_STYLESETBACK, style, background);
    };
    paint(STYLE_LINENUMBER, theme.muted, theme.surface);
    paint(errorNoteStyle, theme.bad, mixed(theme.surface, theme.bad, 0.1F));
    paint(warningNoteStyle, theme.warning, mixed(theme.surface, theme.warning, 0.1F));
    ask(SCI_SETMARGINWIDTHN, 0, QFontMetrics(codeFont()).horizontalAdvance("000000"));
}

void CodeEditor::setText(const std::string& text, SourceLanguage language) {
    if (std::exchange(language_, language) != language) {
        applyColours();
    }
    const long top = ask(SCI_GETFIRSTVISIBLELINE);
    const long cursor = ask(SCI_GETCURRENTPOS);
    const long wasReadOnly = ask(SCI_GETREADONLY);
    isLoading_ = true;
    ask(SCI_SETREADONLY, 0);
    ask(SCI_CLEARALL);
    SendScintilla(SCI_APPENDTEXT, text.size(), text.data());
    ask(SCI_SETREADONLY, static_cast<std::size_t>(wasReadOnly));
    isLoading_ = false;
    ask(SCI_SETEOLMODE, contains(text, "\r\n") ? SC_EOL_CRLF : SC_EOL_LF);
    ask(SCI_SETUSETABS, contains(text, "\n\t") && !contains(text, "\n  ") ? 1 : 0);
    ask(SCI_SETINDENT, contains(text, ":\n  ") && !contains(text, "\n    ") ? 2 : 0);
    ask(SCI_GOTOPOS, static_cast<std::size_t>(cursor));
    ask(SCI_SETFIRSTVISIBLELINE, static_cast<std::size_t>(top));
}

std::string CodeEditor::text() const {
    const auto* bytes = static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER));
    return {bytes, static_cast<std::size_t>(ask(SCI_GETLENGTH))};
}

void CodeEditor::setReadOnly(bool readOnly) {
    ask(SCI_SETREADONLY, readOnly ? 1 : 0);
}

void CodeEditor::setWrapped(bool wrapped) {
    ask(SCI_SETWRAPMODE, wrapped ? SC_WRAP_WORD : SC_WRAP_NONE);
}

void CodeEditor::showFindings(const std::vector<Finding>& findings) {
    // Scintilla does not wrap a note. The margin and the line's indentation take some of the room.
    const int columns = std::max(30, viewport()->width() / QFontMetrics(codeFont()).horizontalAdvance('m') - 20);
    std::map<std::size_t, std::pair<Level, std::vector<std::string>>> notes;
    for (const Finding& finding : findings) {
        if (finding.line != 0) {
            auto& [level, lines] = notes[std::min(finding.line, static_cast<std::size_t>(ask(SCI_GETLINECOUNT))) - 1];
            level = std::max(level, finding.level);
            lines.push_back(wrapLines(finding.rule + ": " + toQt(finding.message).toStdString(), 0,
                                      static_cast<std::size_t>(columns)));
        }
    }
    ask(SCI_ANNOTATIONCLEARALL);
    for (const auto& [line, note] : notes) {
        SendScintilla(SCI_ANNOTATIONSETTEXT, line, join(note.second, "\n").c_str());
        ask(SCI_ANNOTATIONSETSTYLE, line, note.first == Level::Error ? errorNoteStyle : warningNoteStyle);
    }
}

std::size_t CodeEditor::currentLine() const {
    return static_cast<std::size_t>(ask(SCI_LINEFROMPOSITION, static_cast<std::size_t>(ask(SCI_GETCURRENTPOS)))) + 1;
}

void CodeEditor::goToLine(std::size_t line) {
    ask(SCI_GOTOPOS, static_cast<std::size_t>(ask(SCI_GETLINEINDENTPOSITION, std::max<std::size_t>(line, 1) - 1)));
    ask(SCI_VERTICALCENTRECARET);
}

void CodeEditor::changeEvent(QEvent* event) {
    QsciScintillaBase::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
        applyColours();
    }
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    const std::size_t line = currentLine();
    QsciScintillaBase::keyPressEvent(event);
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && currentLine() == line + 1) {
        indentNewLine();
    }
    if (std::exchange(isChanged_, false)) {
        Q_EMIT edited();
    }
}

/// If Enter only moved a whole line down, that line keeps its own indentation.
void CodeEditor::indentNewLine() {
    const std::size_t line = currentLine() - 1;
    if (ask(SCI_GETLINEINDENTATION, line) == 0) {
        ask(SCI_SETLINEINDENTATION, line, ask(SCI_GETLINEINDENTATION, line - 1));
        ask(SCI_GOTOPOS, static_cast<std::size_t>(ask(SCI_GETLINEINDENTPOSITION, line)));
    }
}

}  // namespace npuwb::ui
