#include "ui/window/side_bar.h"

#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

#include "core/base/version.h"
#include "core/project/acceptance.h"
#include "ui/page/layouts.h"
#include "ui/page/lazy_page.h"
#include "ui/project/session.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

class EntryPainter : public QStyledItemDelegate {
public:
    EntryPainter(std::vector<LazyPage*> pages, const ProjectSession& project, QObject* parent)
        : QStyledItemDelegate(parent), pages_(std::move(pages)), project_(project) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() * 2 + 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = currentTheme();
        const LazyPage& page = *pages_.at(static_cast<std::size_t>(index.row()));
        const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
        const int indent = !page.info().parent.isEmpty() ? option.fontMetrics.height() * 2 / 3 : 0;
        const QRectF area = option.rect.adjusted(indent, 1, 0, -1);
        painter->save();
        if (indent > 0) {
            painter->fillRect(option.rect.left() + indent - 5, option.rect.top(), 1, option.rect.height(),
                              mixed(theme.sidebar, theme.sidebarText, 0.25F));
        }
        painter->setRenderHint(QPainter::Antialiasing);
        if (isCurrent || option.state.testFlag(QStyle::State_MouseOver)) {
            painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(Theme::dark().accent) : Qt::NoPen);
            painter->setBrush(mixed(theme.sidebar, Theme::dark().accent, isCurrent ? 0.2F : 0.08F));
            painter->drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        }
        const qreal side = option.fontMetrics.height();
        const QRectF mark(area.left() + 9, area.center().y() - side / 2, side, side);
        const QColor colour = isCurrent ? QColor(Qt::white) : theme.sidebarText;
        paintIcon(*painter, mark, page.info().icon, colour);
        painter->setPen(colour);
        painter->setFont(scaledFont(1, isCurrent ? QFont::DemiBold : QFont::Normal));
        painter->drawText(area.adjusted(side + 18, 0, 0, 0), Qt::AlignVCenter, page.info().title);
        if (const std::optional<WorkStep> step = page.step()) {
            const StepState state = project_.stateOf(*step);
            const Tone tone = state.verdict() ? toneOf(*state.verdict()) : Tone::Muted;
            const QRectF last = mark.translated(area.width() - side - 17, 0).adjusted(1, 1, -1, -1);
            // The bar is dark in both themes.
            paintIcon(*painter, last, iconNameOf(tone), Theme::dark().colour(tone));
            if (standingOf(state, project_.acceptanceOf(*step)) == Standing::Accepted) {
                paintIcon(*painter, last.translated(-last.width(), 0), "check", Theme::dark().accent);
            }
        }
        painter->restore();
    }

private:
    std::vector<LazyPage*> pages_;
    const ProjectSession& project_;
};

}  // namespace

SideBar::SideBar(const std::vector<LazyPage*>& pages, QWidget* hostSelector, const ProjectSession& project)
    : pages_(pages), project_(project), list_(new QListWidget) {
    setRole(this, "sidebar");
    list_->setObjectName("pageList");
    list_->setItemDelegate(new EntryPainter(pages, project, list_));
    list_->setMouseTracking(true);
    list_->setFocusPolicy(Qt::TabFocus);
    for (LazyPage* page : pages) {
        list_->addItem(page->info().title);
        connect(page, &LazyPage::stateChanged, this, &SideBar::refresh);
    }
    connect(&project, &ProjectSession::changed, this, &SideBar::refresh);
    connect(&project.crossChecker(), &CrossCheckKeeper::changed, this, &SideBar::refresh);
    connect(list_, &QListWidget::currentRowChanged, this,
            [this](int row) { Q_EMIT pageChosen(pages_.at(static_cast<std::size_t>(row))); });

    QBoxLayout* brand =
        rowOf({new IconLabel(icon("npu-workbench"), 1.45), {makeHeading("NPU Workbench", 1.05), 1}}, -1, {4, 6, 4, 10});
    QLabel* version = makeLabel(toQt(productVersion()));
    version->setContentsMargins(9, 0, 0, 0);
    version->setFont(scaledFont(0.85));
    setLayout(columnOf({brand, hostSelector, Gap{4}, {list_, 1}, version}, -1, {8, 8, 8, 6}));
    setFixedWidth(brand->sizeHint().width() + 24);
    refresh();
}

void SideBar::setCurrent(const Page* page) {
    list_->setCurrentRow(static_cast<int>(std::ranges::find(pages_, page, &LazyPage::built) - pages_.begin()));
}

void SideBar::refresh() {
    for (int row = 0; const LazyPage* page : pages_) {
        QListWidgetItem* item = list_->item(row++);
        item->setHidden(!page->isListed());
        const std::optional<WorkStep> step = page->step();
        item->setToolTip(toolTipOf(toQt((step ? project_.stateOf(*step) : page->state()).summary)));
    }
    list_->viewport()->update();
}

}  // namespace npuwb::ui
