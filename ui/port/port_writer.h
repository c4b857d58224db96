#pragma once

#include "core/porting/output/apply.h"
#include "core/porting/output/ported_tree.h"
#include "ui/page/page.h"
#include "ui/port/port_session.h"

namespace npuwb::ui {

/// Apply and Export patch: asks where the reviewed port goes, and writes it there.
class PortWriter : public QObject {
    Q_OBJECT

public:
    /// `page` shows the dialogs and the errors.
    PortWriter(const PortSession& session, JobRunner* runner, Page& page);

    QAction* applyAction() const { return apply_; }
    QAction* patchAction() const { return patch_; }

    struct Written {
        std::shared_ptr<const PortedTree> tree;
        /// The `hashOfPort` of the port that was written.
        std::size_t hash = 0;
        QString note;
    };

Q_SIGNALS:
    void started();
    void failed();
    void written(const npuwb::ui::PortWriter::Written& port);

private:
    void apply();
    void write(const PortDestination& destination);
    void askAboutLargeData(const Error& error, PortDestination destination);
    void exportPatch();

    const PortSession& session_;
    JobRunner* runner_;
    Page& page_;
    QAction* apply_;
    QAction* patch_;
};

}  // namespace npuwb::ui
