#include "ui/saved_report/report_page.h"

#include <QBoxLayout>
#include <QPushButton>

#include "core/io/files.h"
#include "core/report/document_json.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

PageInfo ReportPage::pageInfo() {
    return {.id = "report", .title = say("Saved report"), .icon = "report"};
}

ReportPage::ReportPage() : Page(pageInfo()), view_(new BlocksView), subtitle_(makeProse({}, "muted")) {
    header()->addStretch();
    header()->addWidget(makeButton(exportAction(), "primary"));
    QFrame* card = makeCard("card", 4);
    card->layout()->addWidget(view_);
    body()->addWidget(subtitle_);
    body()->addWidget(card, 1);
}

void ReportPage::open(const std::vector<std::string>& paths) {
    try {
        document_ = parseDocument(*openFile(paths.back()));
    } catch (const Error& error) {
        return showError(error);
    }
    path_ = paths.back();
    clearError();
    subtitle_->setText(toQt(joinMessages({document_->title, document_->subtitle}, " · ")));
    view_->setBlocks(document_->blocks);
    setStamp(document_->stamp);
    setReport(toQt(fileStem(fileStem(path_))), {path_}, [document = *document_](const Job&) { return document; });
    Q_EMIT used({.page = info().id, .title = toQt(Message::verbatim(fileName(path_))), .paths = {path_}});
    Q_EMIT stateChanged();
}

void ReportPage::reload() {
    if (document_) {
        open({path_});
    }
}

}  // namespace npuwb::ui
