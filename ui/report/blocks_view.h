#pragma once

#include <QScrollArea>

#include "core/report/document.h"

namespace npuwb::ui {

/// Code with a caption and a Copy button.
QWidget* makeCodeBox(const QString& caption, const QString& code);

QWidget* makeCallout(const Callout& callout);

/// Shows passages of a report as widgets, in a column that scrolls.
class BlocksView : public QScrollArea {
public:
    BlocksView();

    void setBlocks(const Blocks& blocks);
};

}  // namespace npuwb::ui
