#include "ui/report/blocks_view.h"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QPainter>
#include <QTextLayout>
#include <QTimer>
#include <QToolButton>

#include "ui/charts/view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/text_box.h"

namespace npuwb::ui {
namespace {

/// A label wraps only at blanks, which a line of code may not have.
class CodeText : public QWidget {
public:
    explicit CodeText(QString code) : code_(std::move(code)) {
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
        setAccessibleName(code_);
    }

    int heightForWidth(int width) const override {
        return qCeil(TextBox(code_, codeFont(), width, {.isCode = true}).height());
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        TextBox(code_, codeFont(), width(), {.isCode = true}).paint(painter, {0, 0}, currentTheme().text);
    }

private:
    QString code_;
};

QWidget* widgetOf(const Heading& heading) {
    QLabel* label = makeProse(toQt(heading.text));
    label->setFont(scaledFont(heading.level == 0 ? 1.4 : heading.level == 1 ? 1.15 : 1, QFont::DemiBold));
    label->setContentsMargins(0, 6, 0, 0);
    return label;
}

QWidget* widgetOf(const Paragraph& paragraph) {
    return makeProse(toQt(paragraph.text), paragraph.tone == Tone::Muted ? "muted" : "");
}

QWidget* widgetOf(const Callout& callout) {
    auto* frame = new QFrame;
    setRole(frame, callout.tone == Tone::Bad       ? "bad"
                   : callout.tone == Tone::Warning ? "warning"
                   : callout.tone == Tone::Good    ? "good"
                                                   : "info");
    auto* grid = new QGridLayout(frame);
    grid->setContentsMargins(10, 8, 10, 9);
    grid->setVerticalSpacing(3);
    grid->setColumnStretch(1, 1);
    grid->addWidget(new IconLabel(icon(iconNameOf(callout.tone), callout.tone)), 0, 0, Qt::AlignTop);
    QLabel* title = makeProse(toQt(callout.title));
    title->setFont(scaledFont(1, QFont::DemiBold));
    grid->addWidget(title, 0, 1);
    for (const Message& line : callout.lines) {
        grid->addWidget(makeProse(toQt(line)), grid->rowCount(), 1);
    }
    return frame;
}

QWidget* widgetOf(const FactList& list) {
    auto* widget = new QWidget;
    auto* grid = new QGridLayout(widget);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(1, 1);
    for (int row = 0; const Fact& fact : list.facts) {
        grid->addWidget(makeLabel(toQt(fact.name), "muted"), row, 0, Qt::AlignTop);
        grid->addWidget(makeProse(toQt(fact.value)), row++, 1);
    }
    return widget;
}

QWidget* widgetOf(const Code& code) {
    return makeCodeBox(toQt(code.caption), toQt(code.text));
}

QWidget* widgetOf(const Table& table) {
    auto* view = new TableView;
    view->setTable(table);
    view->showRowsUpTo(40);
    return view;
}

QWidget* widgetOf(const ChartRow& row) {
    auto* view = new ChartView;
    view->setCharts(row.charts);
    const bool isBars = row.charts.size() == 1 && row.charts.front().bars;
    view->setFixedHeight(qRound(view->fontMetrics().height() * (isBars ? linesForBars(*row.charts.front().bars) : 15)));
    return view;
}

}  // namespace

QWidget* makeCodeBox(const QString& caption, const QString& code) {
    auto* frame = new QFrame;
    setRole(frame, "code");
    QToolButton* copy =
        makeIconButton(icon("copy"), say("Copy"), [code] { QGuiApplication::clipboard()->setText(code); });
    copy->setObjectName("copyCode");
    QObject::connect(copy, &QToolButton::clicked, copy, [copy] {
        copy->setIcon(icon("good", Tone::Good));
        QTimer::singleShot(1200, copy, [copy] { copy->setIcon(icon("copy")); });
    });
    auto* grid = new QGridLayout(frame);
    grid->setContentsMargins(10, 4, 4, 8);
    grid->setSpacing(2);
    grid->setColumnStretch(0, 1);
    grid->addWidget(copy, 0, 1, Qt::AlignTop);
    if (caption.isEmpty()) {
        auto* text = new QVBoxLayout;
        text->setContentsMargins(0, 4, 0, 0);
        text->addWidget(new CodeText(code));
        grid->addLayout(text, 0, 0);
    } else {
        grid->addWidget(makeProse(caption, "muted"), 0, 0);
        grid->addWidget(new CodeText(code), 1, 0, 1, 2);
    }
    return frame;
}

QWidget* makeCallout(const Callout& callout) {
    return widgetOf(callout);
}

BlocksView::BlocksView() {
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void BlocksView::setBlocks(const Blocks& blocks) {
    auto* content = new QWidget;
    setRole(content, "plain");
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(12, 8, 12, 12);
    column->setSpacing(8);
    for (const Block& block : blocks) {
        column->addWidget(std::visit([](const auto& item) { return widgetOf(item); }, block));
    }
    column->addStretch();
    setWidget(content);
}

}  // namespace npuwb::ui
