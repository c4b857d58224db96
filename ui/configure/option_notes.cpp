#include "ui/configure/option_notes.h"

#include <QPushButton>

#include "core/base/strings.h"
#include "ui/configure/option_session.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

/// "3 options set · 1 error"
QString describeOptions(const OptionSession& session) {
    if (session.countSet() == 0) {
        return say("No option set");
    }
    QStringList parts = {toQt(plural(session.countSet(), "{} option set", "{} options set", session.countSet()))};
    if (const std::size_t errors = session.countProblems(Level::Error); errors != 0) {
        parts.append(toQt(plural(errors, "{} error", "{} errors", errors)));
    }
    if (const std::size_t warnings = session.countProblems(Level::Warning); warnings != 0) {
        parts.append(toQt(plural(warnings, "{} warning", "{} warnings", warnings)));
    }
    if (session.code().problems.empty()) {
        parts.append(say("no problems found"));
    }
    return parts.join(" · ");
}

Tone toneOfOptions(const OptionSession& session) {
    for (const Level level : {Level::Error, Level::Warning}) {
        if (session.countProblems(level) != 0) {
            return toneOf(level);
        }
    }
    return session.countSet() == 0 ? Tone::Muted : Tone::Good;
}

}  // namespace

OptionNotes::OptionNotes(OptionSession& session)
    : session_(session),
      icon_(new IconLabel({}, 1.1)),
      title_(makeHeading({})),
      blocked_(makeLabel(say("Fix the errors to apply in Port"), "muted")),
      rows_(new QVBoxLayout) {
    title_->setObjectName("optionSummary");
    blocked_->setContentsMargins(0, 0, 6, 0);
    QWidget* area = scrollingPaneOf(columnOf({rows_, nullptr}, -1, {8, 0, 8, 8}));
    setLayout(columnOf({titledCard({icon_, title_, nullptr, blocked_}, area)}));
    connect(&session_, &OptionSession::changed, this, &OptionNotes::refresh);
}

void OptionNotes::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void OptionNotes::refresh() {
    if (!isVisible()) {
        return;
    }
    const OptionCode& code = session_.code();
    const Tone tone = toneOfOptions(session_);
    icon_->setIcon(icon(iconNameOf(tone), tone));
    title_->setText(describeOptions(session_));
    blocked_->setVisible(tone == Tone::Bad);

    clearLayout(rows_);
    const auto add = [this](QWidget* widget) {
        rows_->addWidget(widget);
        widget->show();
    };
    for (const OptionProblem& problem : code.problems) {
        add(makeProblem(problem));
    }
    if (!code.variables.empty()) {
        std::vector<std::string> lines;
        for (const NeededVariable& variable : code.variables) {
            lines.push_back("# " + variable.reason.text());
            lines.push_back("export " + variable.name + "=" + shellWord(variable.value));
        }
        add(makeCodeBox(say("Environment variables"), toQt(join(lines, "\n"))));
    }
    if (!code.compileLine.empty()) {
        add(makeCodeBox(say("Build with g++"), toQt(trimmed(code.compileLine))));
        add(makeCodeBox(say("Build with CMake"), toQt(trimmed(code.cmake))));
    }
    if (rows_->isEmpty()) {
        add(makeProse(session_.countSet() != 0
                          ? say("These settings need no environment variable. Copy the code into your script, or "
                                "let Port write them with Apply in Port.")
                          : say("This code uses the adapter's defaults for everything. Choose a precision mode or a "
                                "preset, or set an option. Conflicts and required environment variables appear here."),
                      "muted"));
    }
}

QWidget* OptionNotes::makeProblem(const OptionProblem& problem) {
    const Tone tone = toneOf(problem.level);
    auto* frame = new QFrame;
    setRole(frame, tone == Tone::Bad ? "bad" : tone == Tone::Warning ? "warning" : "info");
    auto* row = new QHBoxLayout(frame);
    row->setContentsMargins(10, 6, 6, 6);
    auto* mark = new IconLabel(icon(iconNameOf(tone), tone));
    mark->setToolTip(toQt(levelWord(problem.level)));
    row->addWidget(mark);
    row->addWidget(makeProse(toQt(problem.message)), 1);
    if (!problem.keys.empty()) {
        auto* button = new QPushButton(say("Show"));
        button->setObjectName("showProblem");
        button->setToolTip(say("Go to the option"));
        connect(button, &QPushButton::clicked, this, [this, problem] { Q_EMIT problemChosen(problem); });
        row->addWidget(button);
    }
    return frame;
}

}  // namespace npuwb::ui
