#include "ui/configure/option_row.h"

#include <QGridLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

#include "ui/configure/option_session.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

QString optionFacts(const AdapterOption& option, const OptionSession& session) {
    QStringList facts;
    if (session.isSetByMode(option.key)) {
        facts.append(say("Set by the precision mode {}", session.settings().mode.value_or("")));
    }
    if (option.defaultValue && !optionText(*option.defaultValue).empty()) {
        facts.append(say("Default: {}", optionText(*option.defaultValue)));
    }
    if (option.least && option.most) {
        facts.append(say("From {} to {}", std::to_string(*option.least), std::to_string(*option.most)));
    } else if (option.least) {
        facts.append(say("At least {}", std::to_string(*option.least)));
    }
    if (option.type == OptionType::File || option.type == OptionType::Folder) {
        facts.append(option.type == OptionType::File ? say("A file on the NPU host") : say("A folder on the NPU host"));
    }
    if (option.status == OptionStatus::Deprecated) {
        facts.append(option.successor.empty() ? say("Deprecated") : say("Deprecated: use {}", option.successor));
    } else if (option.status == OptionStatus::Undocumented) {
        facts.append(say("Undocumented"));
    }
    const std::string& spelling = option.spelling(session.dialect());
    if (spelling.empty()) {
        facts.append(say("Not in {}", dialectTitle(session.dialect())));
    } else if (spelling != option.key) {
        facts.append(say("Written as {}", spelling));
    }
    return facts.join("  ·  ");
}

}  // namespace

OptionRow::OptionRow(const AdapterOption& option, OptionSession& session, const std::function<void()>& showReference)
    : option_(option),
      session_(session),
      control_(makeOptionControl(option, session)),
      reset_(makeIconButton(icon("close", Tone::Muted), say("Reset {}", option.key),
                            [this] {
                                control()->setFocus();
                                session_.reset(option_.key);
                            })),
      facts_(makeProse({}, "muted")),
      noteRows_(new QVBoxLayout) {
    setObjectName("row:" + toQt(option.key));
    auto* name = new QPushButton(toQt(option.key));
    setRole(name, "name");
    name->setObjectName("about:" + toQt(option.key));
    name->setFont(scaledFont(1, QFont::DemiBold));
    name->setFocusPolicy(Qt::NoFocus);
    name->setCursor(Qt::PointingHandCursor);
    name->setToolTip(say("Show {} in the reference", option.key));
    name->setMinimumWidth(1);
    connect(name, &QPushButton::clicked, this, showReference);

    reset_->setObjectName("reset:" + toQt(option.key));
    QSizePolicy keepsRoom = reset_->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    reset_->setSizePolicy(keepsRoom);
    facts_->setFont(scaledFont(0.9));
    noteRows_->setSpacing(3);
    // JSON is too long to fit beside the name.
    const bool isWide = option.type == OptionType::Json;
    if (option.type != OptionType::Switch && !isWide) {
        control()->setFixedWidth(fontMetrics().horizontalAdvance('0') * 25);
    }

    QBoxLayout* top = rowOf({name, nullptr, reset_}, 2);
    QBoxLayout* texts = columnOf({makeProse(toQt(option.summary))}, 2, {0, 0, 8, 0});
    isWide ? texts->addWidget(control()) : top->insertWidget(2, control());
    texts->addWidget(facts_);
    texts->addLayout(noteRows_);
    setLayout(columnOf({top, texts}, 1, {12, 6, 2, 8}));
}

QWidget* OptionRow::resetButton() const {
    return reset_;
}

void OptionRow::refresh() {
    if (const bool isSet = session_.isSet(option_.key); isSet != isSet_) {
        isSet_ = isSet;
        update();
    }
    reset_->setVisible(isSet_);
    facts_->setText(optionFacts(option_, session_));
    facts_->setVisible(!facts_->text().isEmpty());
    showNotes(findNotes());
    control_.refresh(!notes_.empty() && notes_.front().first == Tone::Bad);
    layout()->activate();
}

std::vector<OptionRow::Note> OptionRow::findNotes() const {
    std::vector<Note> notes;
    for (const OptionProblem& problem : session_.code().problems) {
        if (std::ranges::count(problem.keys, option_.key) != 0) {
            notes.emplace_back(toneOf(problem.level), toQt(problem.message));
        }
    }
    for (const NeededVariable& variable : session_.variablesOf(option_.key)) {
        notes.emplace_back(Tone::Info, say("Needs the environment variable {}={}", variable.name, variable.value));
    }
    return notes;
}

void OptionRow::showNotes(std::vector<Note> notes) {
    if (notes == notes_) {
        return;
    }
    notes_ = std::move(notes);
    clearLayout(noteRows_);
    for (const auto& [tone, text] : notes_) {
        auto* line = new QHBoxLayout;
        line->setSpacing(6);
        noteRows_->addLayout(line);
        line->addWidget(new IconLabel(icon(iconNameOf(tone), tone)), 0, Qt::AlignTop);
        line->addWidget(makeProse(text, tone == Tone::Bad ? "wrong" : tone == Tone::Warning ? "doubtful" : "muted"), 1);
        line->itemAt(0)->widget()->show();
        line->itemAt(1)->widget()->show();
    }
    update();
}

void OptionRow::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    const Tone tone = notes_.empty() ? Tone::Info : notes_.front().first;
    if (isSet_ || tone != Tone::Info) {
        const QColor colour = tone == Tone::Info ? theme.accent : theme.colour(tone);
        painter.fillRect(rect(), mixed(theme.surface, colour, 0.06F));
        if (isSet_) {
            painter.fillRect(0, 0, 3, height(), colour);
        }
    }
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
}

}  // namespace npuwb::ui
