#include "ui/port/file_tree.h"

#include <QHeaderView>

#include "core/io/files.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

FileTree::FileTree() {
    setObjectName("files");
    setAccessibleName(say("Files"));
    setRole(this, "files");
    setColumnCount(2);
    setHeaderHidden(true);
    setUniformRowHeights(true);
    setRootIsDecorated(false);
    setTextElideMode(Qt::ElideMiddle);
    setIndentation(fontMetrics().height() * 3 / 4);
    header()->setStretchLastSection(false);
    header()->setMinimumSectionSize(1);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
        const QTreeWidgetItem* item = selectedItems().value(0);
        if (item != nullptr && item->data(0, Qt::UserRole).isValid()) {
            Q_EMIT fileChosen(paths_.at(item->data(0, Qt::UserRole).toULongLong()));
        }
    });
}

void FileTree::setFiles(const std::vector<FileBadge>& files) {
    const QSignalBlocker quiet(this);
    if (!std::ranges::equal(files, paths_, {}, &FileBadge::path)) {
        clear();
        items_.clear();
    }
    paths_.clear();
    int widest = 0;
    for (const FileBadge& file : files) {
        QTreeWidgetItem* item = itemFor(file.path);
        item->setData(0, Qt::UserRole, qulonglong{paths_.size()});
        paths_.push_back(file.path);
        item->setIcon(0, icon(file.icon.empty() ? iconNameOf(file.tone) : file.icon, file.tone));
        item->setText(1, file.text);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        for (const int column : {0, 1}) {
            item->setToolTip(column, toolTipOf(toQt(Message::verbatim(file.path)) + "\n" + file.toolTip));
        }
        widest = std::max(widest, fontMetrics().horizontalAdvance(file.text));
    }
    header()->resizeSection(1, widest + fontMetrics().height());
}

QTreeWidgetItem* FileTree::itemFor(const std::string& path) {
    if (const auto known = items_.find(path); known != items_.end()) {
        return known->second;
    }
    const std::size_t slash = path.rfind('/');
    QTreeWidgetItem* parent = slash == std::string::npos ? invisibleRootItem() : itemFor(path.substr(0, slash));
    auto* item = new QTreeWidgetItem(parent, {toQt(Message::verbatim(fileName(path)))});
    item->setIcon(0, icon("folder", Tone::Muted));
    parent->setExpanded(true);
    return items_[path] = item;
}

void FileTree::setCurrentPath(const std::string& path) {
    const QSignalBlocker quiet(this);
    const auto known = items_.find(path);
    setCurrentItem(known == items_.end() ? nullptr : known->second);
}

}  // namespace npuwb::ui
