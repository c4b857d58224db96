#include "ui/code/colours.h"

#include <QFontInfo>

#include "ui/code/scintilla.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

using Editor = QsciScintillaBase;
using Python = QsciLexerPython;
using Cpp = QsciLexerCPP;

/// QScintilla's own list is that of Python 2.
constexpr const char* pythonKeywords =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield";

struct TokenStyles {
    std::vector<int> comments;
    std::vector<int> keywords;
    std::vector<int> strings;
    std::vector<int> numbers;
    std::vector<int> definitions;
};

TokenStyles stylesOf(SourceLanguage language) {
    if (language == SourceLanguage::Python) {
        return {{Python::Comment, Python::CommentBlock},
                {Python::Keyword},
                {Python::DoubleQuotedString, Python::SingleQuotedString, Python::TripleSingleQuotedString,
                 Python::TripleDoubleQuotedString, Python::DoubleQuotedFString, Python::SingleQuotedFString,
                 Python::TripleSingleQuotedFString, Python::TripleDoubleQuotedFString},
                {Python::Number},
                {Python::ClassName, Python::FunctionMethodName, Python::Decorator}};
    }
    return {{Cpp::Comment, Cpp::CommentLine, Cpp::CommentDoc, Cpp::CommentLineDoc, Cpp::CommentDocKeyword,
             Cpp::CommentDocKeywordError, Cpp::PreProcessorComment},
            {Cpp::Keyword},
            {Cpp::DoubleQuotedString, Cpp::SingleQuotedString, Cpp::RawString},
            {Cpp::Number},
            {Cpp::PreProcessor}};
}

void chooseLexer(Editor& editor, SourceLanguage language) {
    const bool isPython = language == SourceLanguage::Python;
    editor.SendScintilla(Editor::SCI_SETLEXER, isPython                          ? Editor::SCLEX_PYTHON
                                               : language == SourceLanguage::Cpp ? Editor::SCLEX_CPP
                                                                                 : Editor::SCLEX_NULL);
    const std::string keywords =
        isPython ? pythonKeywords : std::string(Cpp().keywords(1)) + " constexpr final noexcept nullptr override";
    editor.SendScintilla(Editor::SCI_SETKEYWORDS, std::uintptr_t{0}, keywords.c_str());
    editor.SendScintilla(Editor::SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
}

}  // namespace

void applyCodeColours(Editor& editor, SourceLanguage language) {
    const Theme& theme = currentTheme();
    const auto setColour = [&](unsigned message, int style, const QColor& colour) {
        editor.SendScintilla(message, static_cast<unsigned long>(style), colour);
    };
    chooseLexer(editor, language);
    // One font for every style, or the rows of two panes drift apart.
    editor.SendScintilla(Editor::SCI_STYLESETFONT, std::uintptr_t{Editor::STYLE_DEFAULT},
                         QFontInfo(codeFont()).family().toUtf8().constData());
    editor.SendScintilla(Editor::SCI_STYLESETSIZEFRACTIONAL, Editor::STYLE_DEFAULT,
                         std::lround(codeFont().pointSizeF() * 100));
    setColour(Editor::SCI_STYLESETFORE, Editor::STYLE_DEFAULT, theme.text);
    setColour(Editor::SCI_STYLESETBACK, Editor::STYLE_DEFAULT, theme.surface);
    editor.SendScintilla(Editor::SCI_STYLECLEARALL);
    setColour(Editor::SCI_SETSELBACK, 1, mixed(theme.surface, theme.accent, 0.3F));
    editor.SendScintilla(Editor::SCI_SETCARETFORE, theme.text);

    const TokenStyles styles = stylesOf(language);
    const auto paint = [&](const std::vector<int>& group, const QColor& colour) {
        for (const int style : group) {
            setColour(Editor::SCI_STYLESETFORE, style, colour);
        }
    };
    // Red and green are reserved for the changes.
    paint(styles.comments, theme.muted);
    paint(styles.keywords, theme.seriesColour(5));
    paint(styles.strings, mixed(theme.seriesColour(6), theme.text, 0.25F));
    paint(styles.numbers, theme.warning);
    paint(styles.definitions, theme.accent);
}

}  // namespace npuwb::ui
