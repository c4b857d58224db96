#pragma once

#include <QTimer>
#include <QUndoStack>

#include <memory>

#include "core/porting/review.h"
#include "ui/page/session.h"

namespace npuwb::ui {

using PortPointer = std::shared_ptr<const PortResult>;

/// The analysis of a source folder and the decisions of its review, without any widget.
class PortSession : public Session<PortRequest, PortResult> {
    Q_OBJECT

public:
    PortSession();

    /// Drops the result and the history. The request and the decisions stay, even if the analysis fails.
    void restore(const PortRequest& request, const Decisions& decisions);
    /// The request that the decisions belong to.
    const PortRequest& reviewedRequest() const { return heldRequest().isComplete() ? heldRequest() : request(); }

    const Decisions& decisions() const { return decisions_; }
    /// One step of the undo stack, unless it changes nothing.
    void decide(const std::vector<const Fix*>& fixes, FixDecision decision);
    /// The same for any change.
    void change(const Decisions& decisions);
    /// Stores the text at once. Everything that is typed without a pause is one undo step, and `decisionsChanged` is
    /// emitted after the pause.
    void type(const PortedFile& file, std::string_view text);
    QUndoStack* undoStack() { return &undo_; }

Q_SIGNALS:
    void resultChanged();
    void decisionsChanged();
    /// The decisions have changed, but `decisionsChanged` has not been emitted yet.
    void typed();

private:
    class DecideCommand;

    void followResult();

    /// The result that the decisions belong to.
    PortPointer reviewed_;
    Decisions decisions_;
    /// The decisions for other source folders, so that opening another folder loses no work.
    std::map<std::string, Decisions> setAside_;
    QUndoStack undo_;
    QTimer pause_;
};

}  // namespace npuwb::ui
