#pragma once

#include <QTimer>
#include <QWidget>

#include <vector>

class QProgressBar;
class QPushButton;

namespace npuwb::ui {

class ElidedLabel;
class JobRunner;

/// The foot of a page: the stage, progress and Cancel button of its jobs, and afterwards their outcome.
class JobBar : public QWidget {
public:
    JobBar();

    void watch(JobRunner* runner);
    bool isBusy() const;
    void cancelAll();

    /// With a file, a button opens it.
    void showNote(const QString& note, const QString& file = {});

private:
    void followRunners();
    void setProgressVisible(bool visible);

    std::vector<JobRunner*> runners_;
    ElidedLabel* text_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QPushButton* open_;
    QString stage_;
    QString note_;
    QString file_;
    /// A job that ends sooner shows no progress, which would only flicker.
    QTimer delay_;
};

}  // namespace npuwb::ui
