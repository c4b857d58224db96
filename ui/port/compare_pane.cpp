#include "ui/port/compare_pane.h"

#include <QAction>

#include "core/io/files.h"
#include "ui/code/diff_view.h"
#include "ui/page/layouts.h"
#include "ui/port/api_hover.h"
#include "ui/port/file_tree.h"
#include "ui/theme/text.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

FileBadge badgeOf(const FileDiff& file) {
    QStringList counts;
    if (file.lines->added > 0) {
        counts << "+" + QString::number(file.lines->added);
    }
    if (file.lines->removed > 0) {
        counts << "−" + QString::number(file.lines->removed);
    }
    const auto [tone, icon] = file.change == FileChange::Added     ? std::pair(Tone::Good, "add")
                              : file.change == FileChange::Removed ? std::pair(Tone::Bad, "close")
                                                                   : std::pair(Tone::Info, "compare");
    return {file.path, counts.join(' '), toQt(fileChangeWord(file.change)), tone, icon};
}

std::size_t indexOf(const TreeDiff& diff, const std::string& path) {
    const auto found = std::ranges::find(diff.files, path, &FileDiff::path);
    return found == diff.files.end() ? 0 : static_cast<std::size_t>(found - diff.files.begin());
}

}  // namespace

ComparePane::ComparePane()
    : files_(new FileTree),
      filesCard_(titledCard({makeHeading(say("Files that differ")), nullptr}, files_)),
      view_(new DiffView),
      next_(makeAction(
          this, "nextChange", say("Next change"), [this] { step(1); }, QKeySequence("F7"))),
      previous_(makeAction(
          this, "previousChange", say("Previous change"), [this] { step(-1); }, QKeySequence("Shift+F7"))) {
    setLayout(columnOf({splitBetween(Qt::Horizontal, filesCard_, view_, 22)}));
    setFocusProxy(view_->panes());
    explainAdapterNames(*view_->panes());
    connect(files_, &FileTree::fileChosen, this, [this](const std::string& path) { showFile(indexOf(*diff_, path)); });
}

std::vector<QAction*> ComparePane::commands() const {
    std::vector<QAction*> all = {next_, previous_, nullptr};
    std::ranges::copy(view_->commands(), std::back_inserter(all));
    return all;
}

void ComparePane::display(std::shared_ptr<const TreeDiff> diff) {
    const std::string path = diff_ && !diff_->files.empty() ? diff_->files[current_].path : "";
    diff_ = std::move(diff);
    std::vector<FileBadge> badges;
    std::ranges::transform(diff_->files, std::back_inserter(badges), badgeOf);
    files_->setFiles(badges);
    filesCard_->setVisible(isFolder(diff_->before));
    view_->panes()->setCaptions(toQt(Message::verbatim(diff_->before)), toQt(Message::verbatim(diff_->after)));
    if (diff_->files.empty()) {
        return view_->setContent(
            {.title = say("No differences"), .note = say("Both sides are identical, byte for byte.")});
    }
    showFile(indexOf(*diff_, path));
}

void ComparePane::showFile(std::size_t index) {
    current_ = index;
    const FileDiff& file = diff_->files[index];
    files_->setCurrentPath(file.path);
    view_->setContent({.title = file.change == FileChange::Changed
                                    ? toQt(Message::verbatim(file.path))
                                    : say("{} ({})", file.path, fileChangeWord(file.change)),
                       .note = toQt(file.note),
                       .language = languageOfPath(file.path),
                       .lines = file.lines});
}

void ComparePane::step(int direction) {
    const std::size_t count = diff_->files.size();
    if (count > 0 && !view_->panes()->stepChange(direction)) {
        showFile((current_ + (direction > 0 ? 1 : count - 1)) % count);
        view_->panes()->stepChange(direction);
    }
}

}  // namespace npuwb::ui
