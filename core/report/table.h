#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/base/number_format.h"
#include "core/report/verdict.h"

namespace npuwb {

struct Cell {
    /// Shown if set; otherwise the value is, or a dash.
    Message text;
    /// What sorting and copying use.
    std::optional<double> value;
    NumberStyle style = NumberStyle::General;
    Tone tone = Tone::Plain;
    /// Drawn with the tone's icon.
    bool isStatus = false;
    /// Drawn with a swatch of this chart series.
    std::optional<int> series;
    /// Drawn in a fixed-width font.
    bool isCode = false;
    /// A longer form, or why the value is missing.
    Message hint;

    static Cell of(Message text, Tone tone = Tone::Plain);
    static Cell verbatim(std::string_view text);
    static Cell number(std::optional<double> value, NumberStyle style = NumberStyle::General, Message ifMissing = {});
    static Cell count(std::size_t count, Tone toneIfAny = Tone::Plain);
    static Cell status(Verdict verdict);

    std::string display() const;
    /// Numbers in full precision, for the clipboard and for files.
    std::string exact() const;
    bool isNumber() const { return value && text.empty(); }
};

enum class Align { Left, Right };

struct Column {
    Message title;
    Align align = Align::Right;
    Message hint;
};

/// What the terminal, the window, the PDF and the file exports all show.
struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows;
};

}  // namespace npuwb
