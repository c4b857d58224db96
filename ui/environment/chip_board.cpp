#include "ui/environment/chip_board.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QScrollArea>

#include "ui/environment/chip_card.h"
#include "ui/environment/chip_details.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

constexpr int chipGap = 8;
constexpr int leastDetailsLines = 11;

/// As many columns as fit. If the last row would have few cards, the rows are made equally long instead.
int chipColumnsFor(int cards, int width, int narrowestCard) {
    const int most = std::max(1, (width + chipGap) / (narrowestCard + chipGap));
    const int rows = (cards + most - 1) / most;
    return std::max(std::min(most, 4), (cards + rows - 1) / rows);
}

}  // namespace

ChipBoard::ChipBoard() : scroller_(new QScrollArea), grid_(new QGridLayout), details_(new ChipDetails) {
    auto* content = new QWidget;
    setRole(content, "plain");
    content->setLayout(grid_);
    grid_->setContentsMargins({});
    grid_->setSpacing(chipGap);
    grid_->setAlignment(Qt::AlignTop);
    scroller_->setWidget(content);
    scroller_->setWidgetResizable(true);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* column = new QVBoxLayout(this);
    column->setSizeConstraint(QLayout::SetNoConstraint);
    column->setContentsMargins({});
    column->setSpacing(chipGap);
    column->addWidget(scroller_);
    column->addWidget(details_, 1);
    setMinimumHeight(fontMetrics().height() * 18);
}

void ChipBoard::setHistory(const DeviceHistory& history) {
    history_ = history;
    const std::optional<DeviceReading>& reading = history_.latest();
    const std::size_t count = reading ? reading->status.chips.size() : 0;
    const bool isRearranged = count != cards_.size();
    for (; cards_.size() > count; cards_.pop_back()) {
        delete cards_.back();
    }
    while (cards_.size() < count) {
        const std::size_t index = cards_.size();
        cards_.push_back(new ChipCard);
        connect(cards_.back(), &ChipCard::toggled, this, [this, index](bool isChecked) {
            if (isChecked) {
                select(index);
                scroller_->ensureWidgetVisible(cards_[index], 0, 0);
            }
        });
    }
    if (!reading || count == 0) {
        selected_.clear();
        return;
    }
    if (isRearranged) {
        arrange();
    }
    const std::vector<Chip>& chips = reading->status.chips;
    for (std::size_t i = 0; i < count; ++i) {
        cards_[i]->setChip(chips[i], reading->status, history_);
    }
    auto chosen = std::ranges::find(chips, selected_, &Chip::label);
    if (chosen == chips.end()) {
        chosen = std::ranges::max_element(chips, {}, [](const Chip& chip) { return chip.healthTone() == Tone::Bad; });
    }
    const auto index = static_cast<std::size_t>(chosen - chips.begin());
    cards_[index]->setChecked(true);
    select(index);
}

void ChipBoard::select(std::size_t index) {
    if (const std::optional<DeviceReading>& reading = history_.latest()) {
        const Chip& chip = reading->status.chips.at(index);
        selected_ = chip.label();
        details_->setChip(chip, *reading, history_);
    }
}

void ChipBoard::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    arrange();
}

void ChipBoard::arrange() {
    if (cards_.empty()) {
        return;
    }
    const int cards = static_cast<int>(cards_.size());
    const int line = fontMetrics().height();
    const int narrowestCard = fontMetrics().horizontalAdvance("Memory  888.8 / 888 GB") + 24;
    const int columns = chipColumnsFor(cards, width(), narrowestCard);
    const int wanted = (cards + columns - 1) / columns * (cards_.front()->height() + chipGap) - chipGap;
    const int room = height() - chipGap - line * leastDetailsLines;
    scroller_->setFixedHeight(std::max(std::min(wanted, room), line));

    for (int column = 0; column < std::max(columns, grid_->columnCount()); ++column) {
        grid_->setColumnStretch(column, column < columns ? 1 : 0);
    }
    int place = 0;
    for (ChipCard* card : cards_) {
        grid_->removeWidget(card);
        grid_->addWidget(card, place / columns, place % columns);
        ++place;
    }
}

}  // namespace npuwb::ui
