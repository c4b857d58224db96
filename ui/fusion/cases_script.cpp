#include "ui/fusion/cases_script.h"

#include <QPushButton>
#include <QStackedWidget>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "ui/code/code_view.h"
#include "ui/fusion/cases_form.h"
#include "ui/page/layouts.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {

CaseScriptPane::CaseScriptPane(QAction* save)
    : title_(makeHeading({})),
      caveat_(new ElidedLabel),
      views_(new QStackedWidget),
      code_(new CodeView),
      problem_(new BlocksView) {
    code_->setObjectName("caseScript");
    setRole(caveat_, "muted");
    views_->addWidget(code_);
    views_->addWidget(problem_);
    setLayout(columnOf({titledCard({title_, caveat_, nullptr, makeButton(save, "link")}, views_)}));
}

void CaseScriptPane::showCaseOf(const CasesForm& form) {
    const FusionCase& shown = form.currentCase();
    const bool isSameCase = title_->text() == toQt(shown.fileName());
    title_->setText(toQt(shown.fileName()));
    caveat_->setText(toQt(shown.caveat));
    try {
        setScript(fusionCaseScript(shown, form.caseOptions()), isSameCase);
        views_->setCurrentWidget(code_);
    } catch (const Error& error) {
        problem_->setBlocks(
            {Callout{Tone::Warning, msg("No script can be made with these options"), {error.message()}}});
        views_->setCurrentWidget(problem_);
    }
}

void CaseScriptPane::setScript(std::string script, bool isSameCase) {
    if (script == script_) {
        return;
    }
    const std::size_t top = isSameCase ? code_->topLine() : 0;
    code_->setLines({}, SourceLanguage::Python);
    script_ = std::move(script);
    std::vector<CodeLine> lines;
    std::size_t longest = 0;
    for (const std::string_view line : split(trimmed(script_), '\n')) {
        lines.push_back({.after = lines.size() + 1, .text = line});
        longest = std::max(longest, line.size());
    }
    const std::size_t count = lines.size();
    code_->setExtent(count, 1, longest);
    code_->setLines(std::move(lines), SourceLanguage::Python);
    code_->setTopLine(std::min(top, count - 1));
}

}  // namespace npuwb::ui
