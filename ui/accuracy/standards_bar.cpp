#include "ui/accuracy/standards_bar.h"

#include <QGridLayout>
#include <QLineEdit>

#include "core/accuracy/pairing/input_pairs.h"
#include "core/base/number_format.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

QString settingTextOf(std::optional<double> value) {
    return value ? toQt(formatNumber(*value, NumberStyle::Setting)) : QString();
}

/// The placeholder shows the value that applies while the field is empty.
void fillField(QLineEdit* field, const QString& text, const QString& placeholder) {
    field->setPlaceholderText(placeholder);
    if (!field->hasFocus() || !field->isModified()) {
        field->setText(text);
        field->setCursorPosition(0);
        setRole(field, "");
    }
}

}  // namespace

StandardsBar::StandardsBar(ComparisonSession& session)
    : session_(session),
      output_(new ElidedLabel),
      kind_(new ComboBox),
      threshold_(makeField("threshold", say("A score over this is a predicted label."),
                           [](const std::string& text, OutputStandards& standards) {
                               standards.threshold =
                                   text.empty() ? std::nullopt : std::optional(parseThreshold(text).value);
                           })),
      tolerance_(
          makeField("tolerance",
                    say("Replaces the tolerance of each mode, and takes effect as you type. 0 requires equal values."),
                    [](const std::string& text, OutputStandards& standards) {
                        standards.tolerance = text.empty() ? std::nullopt : std::optional(parseTolerance(text));
                    })),
      criteria_(makeField("criteria", toQt(criteriaHelp()), [](const std::string& text, OutputStandards& standards) {
          standards.criteria = parseCriteria(text);
          if (!std::ranges::all_of(standards.criteria, &std::string::empty, &Criterion::key)) {
              throw Error(msg("These criteria are for the selected output, so do not write the output's name."));
          }
      })) {
    setRole(this, "docked");
    output_->setFont(scaledFont(1, QFont::DemiBold));
    kind_->setObjectName("kind");
    kind_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    kind_->addItem({});
    for (const std::string_view id : outputKindIds) {
        kind_->addItem(toQt(id));
    }
    for (QLineEdit* field : {threshold_, tolerance_}) {
        field->setFixedWidth(fontMetrics().averageCharWidth() * 11);
    }

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 2, 8, 2);
    grid->setSpacing(5);
    grid->setColumnStretch(1, 1);
    grid->addWidget(output_, 0, 0, 1, 4);
    for (int place = 0; const auto& [title, field] : {std::pair<QString, QWidget*>(say("Kind"), kind_),
                                                      {say("Threshold"), threshold_},
                                                      {say("Criteria"), criteria_},
                                                      {say("Tolerance"), tolerance_}}) {
        QLabel* label = makeLabel(title, "muted");
        label->setBuddy(field);
        grid->addWidget(label, 1 + place / 2, place % 2 * 2);
        grid->addWidget(field, 1 + place / 2, place % 2 * 2 + 1);
        ++place;
    }
    connect(kind_, &QComboBox::activated, this, [this](int index) {
        edit([&](OutputStandards& standards) {
            standards.kind = index == 0 ? std::nullopt : std::optional(static_cast<OutputKind>(index - 1));
            if (standards.kind && standards.kind != OutputKind::MultiLabel) {
                standards.threshold.reset();
            }
        });
    });
}

QLineEdit* StandardsBar::makeField(const char* name, const QString& toolTip, const Parse& parse) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setToolTip(toolTipOf(toolTip));
    const auto parseField = [field, parse](OutputStandards& standards) {
        parse(field->text().trimmed().toStdString(), standards);
    };
    connect(field, &QLineEdit::textEdited, this, [this, field, parseField] {
        beforeTyping_ = beforeTyping_.value_or(standardsUnder(session_.request(), key_));
        try {
            edit(parseField);
            setRole(field, "");
        } catch (const Error&) {
            // The text is often just unfinished, as in "1e-". The "1" that was applied on the way was then not
            // intended.
            setRole(field, "invalid");
            edit([&](OutputStandards& standards) { standards = *beforeTyping_; });
        }
    });
    // When editing ends, the field must not show text that the verdict does not use.
    connect(field, &QLineEdit::editingFinished, this, [this, field, parseField] {
        field->setModified(false);
        beforeTyping_.reset();
        try {
            OutputStandards unused;
            parseField(unused);
        } catch (const Error& error) {
            Q_EMIT refused(error);
        }
        fill();
    });
    // So that Undo reaches the page.
    connect(field, &QLineEdit::returnPressed, field, &QWidget::clearFocus, Qt::QueuedConnection);
    return field;
}

void StandardsBar::edit(const std::function<void(OutputStandards&)>& change) {
    session_.edit([&](CompareRequest& request) {
        OutputStandards standards = standardsUnder(request, key_);
        change(standards);
        setStandards(request, key_, standards);
    });
}

void StandardsBar::display(const ResultPointer& result, std::size_t selected) {
    result_ = result;
    selected_ = selected;
    const std::string& output = result->comparisons[selected].output;
    const bool isOneOfSeveral = result->availableKeys.size() > 1 || result->hasSeveralOutputs();
    const bool isKeyed = std::ranges::any_of(keysWithSettings(result->request),
                                             [&](const auto& entry) { return entry.first == output; });
    // The key of a lone output stays while its field is emptied and typed into.
    const std::string key = isOneOfSeveral || isKeyed || key_ == output ? output : "";
    if (std::exchange(key_, key) != key) {
        beforeTyping_.reset();
        for (QLineEdit* field : {threshold_, tolerance_, criteria_}) {
            field->setModified(false);
        }
    }
    output_->setText(isOneOfSeveral ? say("How “{}” is judged", output) : say("How it is judged"));
    fill();
}

void StandardsBar::fill() {
    if (!result_) {
        return;
    }
    const Comparison& comparison = result_->comparisons[selected_];
    const OutputNature& nature = comparison.nature();
    const OutputStandards own = standardsUnder(session_.request(), key_);
    kind_->setItemText(0, own.kind             ? say("Detect")
                          : nature.isSetByUser ? say("{} (for all)", outputKindId(nature.kind))
                                               : say("{} (detected)", outputKindId(nature.kind)));
    kind_->setCurrentIndex(own.kind ? static_cast<int>(*own.kind) + 1 : 0);
    kind_->setToolTip(toolTipOf(toQt(nature.reason)));
    const bool hasThreshold = nature.rule == DecisionRule::Threshold;
    threshold_->setEnabled(own.threshold || hasThreshold || (nature.kind == OutputKind::Values && !nature.isSetByUser));
    fillField(threshold_, settingTextOf(own.threshold), hasThreshold ? settingTextOf(nature.threshold) : QString());
    fillField(tolerance_, settingTextOf(own.tolerance),
              !own.tolerance && (comparison.toleranceIsUsers || comparison.mustBeEqual())
                  ? settingTextOf(comparison.tolerance)
                  : say("by mode"));
    std::vector<Criterion> shared = comparison.criteria;
    std::erase_if(shared, [&](const Criterion& criterion) { return criterion.key == key_; });
    fillField(criteria_, toQt(textOf(own.criteria)),
              shared.empty() ? say("such as {}", "max_diff<=0.03") : say("for all: {}", textOf(shared)));
}

}  // namespace npuwb::ui
