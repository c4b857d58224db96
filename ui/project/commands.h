#pragma once

#include <QObject>

#include <functional>
#include <string>

#include "core/base/error.h"

class QAction;
class QWidget;

namespace npuwb::ui {

class ProjectSession;
class RecentList;

/// New, Open, Save and Save as, with the questions that keep work from being lost.
class ProjectCommands : public QObject {
    Q_OBJECT

public:
    ProjectCommands(ProjectSession& session, RecentList& recent, QWidget* window);

    QAction* newAction() const { return new_; }
    QAction* saveAction() const { return save_; }
    QAction* saveAsAction() const { return saveAs_; }

    /// `then` follows once the project is open.
    void open(const std::string& path, const std::function<void()>& then = {});
    void loadSample();
    /// For a file that another program has changed: takes what it holds now, or saves over that.
    void reload();
    void overwrite();
    void recover();
    /// Whether the work may be closed now. If it has to be saved first, `retry` is called after the save.
    bool mayLeave(std::function<void()> retry);

Q_SIGNALS:
    /// There is another project now, or the user waits for a save.
    void overviewWanted();
    void sampleWanted();
    void saved(const std::string& path);
    void failed(const npuwb::Error& error);

private:
    void startNew();
    void openSampleAlone();
    void settleConflict();
    /// False if the user names no file.
    bool save(bool asksWhere);
    void finishSave(bool isSaved);
    void addToRecent();

    ProjectSession& session_;
    RecentList& recent_;
    QWidget* window_;
    QAction* new_;
    QAction* save_;
    QAction* saveAs_;
    std::function<void()> afterSave_;
};

}  // namespace npuwb::ui
