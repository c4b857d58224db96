#pragma once

#include "core/source/source_text.h"

class QsciScintillaBase;

namespace npuwb::ui {

/// Gives an editor the lexer of a language, the code font and the current theme's colours.
void applyCodeColours(QsciScintillaBase& editor, SourceLanguage language);

}  // namespace npuwb::ui
