#pragma once

#include <QObject>
#include <QString>

#include <string>
#include <vector>

class QSettings;

namespace npuwb::ui {

struct RecentEntry {
    /// The `page` of a project file.
    static constexpr const char* projectPage = "project";

    QString page;
    QString title;
    std::vector<std::string> paths;
    /// The page's request as JSON, which restores its options too. Without one, the paths are opened.
    std::string request;

    bool isProject() const { return page == projectPage; }
    bool isAvailable() const;
};

/// The last five projects and the last ten other things opened, newest first, kept in the settings.
class RecentList : public QObject {
    Q_OBJECT

public:
    explicit RecentList(QSettings& settings);

    const std::vector<RecentEntry>& entries() const { return entries_; }
    /// Replaces an entry of the same page whose files are all among the new one's.
    void add(const RecentEntry& entry);
    void clear();

Q_SIGNALS:
    void changed();

private:
    void save();

    QSettings& settings_;
    std::vector<RecentEntry> entries_;
};

}  // namespace npuwb::ui
