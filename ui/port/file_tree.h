#pragma once

#include <QTreeWidget>

#include <map>
#include <string>
#include <vector>

#include "core/report/verdict.h"

namespace npuwb::ui {

struct FileBadge {
    std::string path;
    /// At the right edge, such as a count.
    QString text;
    QString toolTip;
    Tone tone = Tone::Muted;
    /// If empty, the icon of the tone is used.
    std::string icon;
};

/// Files under their folders, each with an icon and a count.
class FileTree : public QTreeWidget {
    Q_OBJECT

public:
    FileTree();

    /// Keeps its rows, and so its position, if the paths are the same as before.
    void setFiles(const std::vector<FileBadge>& files);
    /// Emits no signal.
    void setCurrentPath(const std::string& path);

Q_SIGNALS:
    void fileChosen(const std::string& path);

private:
    QTreeWidgetItem* itemFor(const std::string& path);

    std::vector<std::string> paths_;
    std::map<std::string, QTreeWidgetItem*> items_;
};

}  // namespace npuwb::ui
