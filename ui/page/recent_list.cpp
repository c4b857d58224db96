#include "ui/page/recent_list.h"

#include <QSettings>

#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

bool RecentEntry::isAvailable() const {
    return std::ranges::all_of(paths, namesSomething);
}

RecentList::RecentList(QSettings& settings) : settings_(settings) {
    for (int i = 0, count = settings_.beginReadArray("recent"); i < count; ++i) {
        settings_.setArrayIndex(i);
        RecentEntry entry{settings_.value("page").toString(),
                          settings_.value("title").toString(),
                          {},
                          settings_.value("request").toString().toStdString()};
        for (const QString& path : settings_.value("paths").toStringList()) {
            entry.paths.push_back(path.toStdString());
        }
        if (!entry.paths.empty()) {
            entries_.push_back(entry);
        }
    }
    settings_.endArray();
}

void RecentList::add(const RecentEntry& entry) {
    std::erase_if(entries_, [&](const RecentEntry& old) {
        return old.page == entry.page &&
               std::ranges::all_of(old.paths, [&](const std::string& path) { return isAmong(path, entry.paths); });
    });
    entries_.insert(entries_.begin(), entry);
    const auto isAlike = [&](const RecentEntry& other) { return other.isProject() == entry.isProject(); };
    while (std::ranges::count_if(entries_, isAlike) > (entry.isProject() ? 5 : 10)) {
        entries_.erase(std::prev(std::find_if(entries_.rbegin(), entries_.rend(), isAlike).base()));
    }
    save();
}

void RecentList::clear() {
    entries_.clear();
    save();
}

void RecentList::save() {
    settings_.remove("recent");
    settings_.beginWriteArray("recent");
    for (int i = 0; const RecentEntry& entry : entries_) {
        settings_.setArrayIndex(i++);
        QStringList paths;
        for (const std::string& path : entry.paths) {
            paths << toQt(path);
        }
        settings_.setValue("page", entry.page);
        settings_.setValue("title", entry.title);
        settings_.setValue("paths", paths);
        settings_.setValue("request", toQt(entry.request));
    }
    settings_.endArray();
    Q_EMIT changed();
}

}  // namespace npuwb::ui
