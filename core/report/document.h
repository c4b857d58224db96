#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/base/message.h"
#include "core/report/chart_data.h"
#include "core/report/table.h"
#include "core/report/verdict.h"

namespace npuwb {

struct Heading {
    Message text;
    int level = 1;
    /// Nothing up to the next heading is emulated or synthetic, so this part does not need the document's stamp.
    bool needsNoStamp = false;
    /// Everything before this heading is fitted on the first page, and the heading starts the second page.
    bool endsFirstPage = false;
};

struct Paragraph {
    Message text;
    Tone tone = Tone::Plain;
};

/// A tinted box with an icon: a verdict, or a cause with its next step.
struct Callout {
    Tone tone = Tone::Info;
    Message title;
    std::vector<Message> lines;
};

struct Fact {
    Message name;
    Message value;
};

struct FactList {
    std::vector<Fact> facts;
};

struct Code {
    Message caption;
    std::string text;
    /// Its lines start with "+", "-", " " or "@@".
    bool isDiff = false;
};

/// Charts that stand side by side.
struct ChartRow {
    std::vector<ChartData> charts;
};

using Block = std::variant<Heading, Paragraph, Callout, FactList, Code, Table, ChartRow>;
using Blocks = std::vector<Block>;

/// A report as data. Analyses build it; the terminal, the window and the PDF only draw it.
struct Document {
    Message title;
    Message subtitle;
    /// Such as "Emulated on CPU". It is on the first page, and on every other page unless all its sections have
    /// `needsNoStamp`.
    Message stamp;
    Blocks blocks;
};

inline void append(Blocks& blocks, const Blocks& more) {
    blocks.insert(blocks.end(), more.begin(), more.end());
}

}  // namespace npuwb
