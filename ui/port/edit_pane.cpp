#include "ui/port/edit_pane.h"

#include <QAction>

#include <utility>

#include "core/porting/output/edit_entries.h"
#include "ui/code/code_editor.h"
#include "ui/code/diff_view.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

QWidget* captioned(const QString& caption, CodeEditor* editor, const char* role) {
    editor->setAccessibleName(caption);
    QFrame* frame = makeCard(role, 0);
    layoutOf(frame)->setSpacing(0);
    layoutOf(frame)->addWidget(makeLabel(caption, "caption"));
    layoutOf(frame)->addWidget(editor, 1);
    frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return frame;
}

}  // namespace

EditPane::EditPane(PortSession& session, QAction* edit, QAction* wrap)
    : session_(session),
      title_(new ElidedLabel),
      status_(new ElidedLabel),
      refusal_(makeProse()),
      original_(new CodeEditor),
      ported_(new CodeEditor) {
    setRole(this, "card");
    title_->setFont(scaledFont(1, QFont::DemiBold));
    status_->setObjectName("editStatus");
    refusal_->setContentsMargins(11, 0, 11, 6);
    original_->setReadOnly(true);
    ported_->setObjectName("portedEditor");
    setFocusProxy(ported_);
    setLayout(columnOf(
        {rowOf({title_, Gap{8}, status_, nullptr, toolButtonFor(wrap), toolButtonFor(edit)}, 6, {11, 5, 6, 5}),
         refusal_,
         {rowOf({{captioned(say("Original"), original_, ""), 2}, {captioned(say("Ported"), ported_, "divided"), 3}}, 0),
          1}},
        0, {0, 0, 0, 3}));
    for (CodeEditor* editor : {original_, ported_}) {
        connect(wrap, &QAction::toggled, editor, &CodeEditor::setWrapped);
    }
    connect(ported_, &CodeEditor::edited, this, [this] { session_.type(*file_, ported_->text()); });
    connect(ported_, &CodeEditor::lineChanged, this, &EditPane::followCursor);
}

void EditPane::showFile(const PortPointer& result, const PortedFile& file) {
    const bool isSameFile = std::exchange(file_, &file) == &file && result_ == result;
    result_ = result;
    const std::string text = reviewedText(*result, file, session_.decisions()).text;
    if (!isSameFile) {
        title_->setText(toQt(Message::verbatim(file.path)));
        original_->setText(file.source.text(), file.language);
    }
    if (!isSameFile || !haveSameLines(text, ported_->text())) {
        ported_->setText(text, file.language);
    }
    originalLines_ = originalLines(file.source.text(), text);

    const std::vector<Finding> faults = faultsOfEdits(*result, file, session_.decisions());
    ported_->showFindings(faults);
    const auto refusal = std::ranges::find(faults, 0U, &Finding::line);
    refusal_->setText(refusal == faults.end() ? QString() : toQt(refusal->message));
    refusal_->setVisible(refusal != faults.end());
    status_->setText(!session_.decisions().edits.contains(file.path)
                         ? say("Your edits are kept with the review's decisions.")
                     : faults.empty() ? say("The lint finds no problem in your edits.")
                                      : toQt(plural(faults.size(), "The lint finds {} problem in your edits.",
                                                    "The lint finds {} problems in your edits.", faults.size())));
}

void EditPane::goToLine(std::size_t line) {
    ported_->goToLine(line);
    followCursor();
}

void EditPane::followCursor() {
    if (!originalLines_.empty()) {
        original_->goToLine(originalLines_[std::min(ported_->currentLine(), originalLines_.size() - 1)]);
    }
}

}  // namespace npuwb::ui
