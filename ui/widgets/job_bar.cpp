#include "ui/widgets/job_bar.h"

#include <QDesktopServices>
#include <QHBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QUrl>

#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

JobBar::JobBar()
    : text_(new ElidedLabel),
      progress_(new QProgressBar),
      cancel_(new QPushButton(say("Cancel"))),
      open_(new QPushButton(say("Open"))) {
    setRole(text_, "muted");
    setRole(cancel_, "flat");
    setRole(open_, "flat");
    text_->setObjectName("jobText");
    cancel_->setObjectName("cancelJob");
    progress_->setTextVisible(false);
    progress_->setFixedWidth(fontMetrics().averageCharWidth() * 28);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(2, 0, 0, 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{progress_, cancel_, text_, open_}) {
        row->addWidget(widget);
    }
    row->addStretch();
    setFixedHeight(fontMetrics().height() + 6);
    setProgressVisible(false);

    delay_.setSingleShot(true);
    delay_.setInterval(120);
    connect(&delay_, &QTimer::timeout, this, [this] { setProgressVisible(true); });
    connect(cancel_, &QPushButton::clicked, this, &JobBar::cancelAll);
    connect(open_, &QPushButton::clicked, this, [this] { QDesktopServices::openUrl(QUrl::fromLocalFile(file_)); });
}

void JobBar::watch(JobRunner* runner) {
    runners_.push_back(runner);
    connect(runner, &JobRunner::busyChanged, this, &JobBar::followRunners);
    connect(runner, &JobRunner::cancelled, this, [this] { showNote(say("Cancelled.")); });
    connect(runner, &JobRunner::progressed, this, [this](const QString& stage, double done) {
        stage_ = stage + "…";
        progress_->setValue(qRound(100 * done));
        setProgressVisible(!progress_->isHidden());
    });
}

bool JobBar::isBusy() const {
    return std::ranges::any_of(runners_, &JobRunner::isBusy);
}

void JobBar::cancelAll() {
    std::ranges::for_each(runners_, &JobRunner::cancel);
}

void JobBar::showNote(const QString& note, const QString& file) {
    note_ = note;
    file_ = file;
    setProgressVisible(!progress_->isHidden());
}

void JobBar::followRunners() {
    if (!isBusy()) {
        delay_.stop();
        setProgressVisible(false);
    } else if (progress_->isHidden() && !delay_.isActive()) {
        stage_.clear();
        progress_->setValue(0);
        showNote({});
        delay_.start();
    }
}

void JobBar::setProgressVisible(bool visible) {
    progress_->setVisible(visible);
    cancel_->setVisible(visible);
    open_->setVisible(!visible && !file_.isEmpty());
    text_->setText(visible ? stage_ : note_);
}

}  // namespace npuwb::ui
