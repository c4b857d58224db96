#pragma once

#include <QTimer>
#include <QUndoStack>

#include <memory>

#include "core/porting/review.h"
#include "ui/page/session.h"

namespace npuwb::ui {

using PortPointer = std::shared_ptr<const PortResult>;

/// The analysis of a project and the decisions of its review, without any widget.
class PortSession : public Session<PortRequest, PortResult> {
    Q_OBJECT

public:
    PortSession();

    /// Drops the result and the history. Request and decisions stay, whatever becomes of the analysis.
    void restore(const PortRequest& request, const Decisions& decisions);
    /// The one that the decisions belong to.
    const PortRequest& reviewedRequest() const { return heldRequest().isComplete() ? heldRequest() : request(); }

    const Decisions& decisions() const { return decisions_; }
    /// One step of the undo stack, unless it changes nothing.
    void decide(const std::vector<const Fix*>& fixes, FixDecision decision);
    /// The same for any change.
    void change(const Decisions& decisions);
    /// Holds the text at once. All that is typed without a pause is one step, and `decisionsChanged` follows the pause.
    void type(const PortedFile& file, std::string_view text);
    QUndoStack* undoStack() { return &undo_; }

Q_SIGNALS:
    void resultChanged();
    void decisionsChanged();
    /// The decisions have changed, and `decisionsChanged` is yet to come.
    void typed();

private:
    class DecideCommand;

    void followResult();

    /// The result that the decisions belong to.
    PortPointer reviewed_;
    Decisions decisions_;
    /// Those of other projects, so that a look at one loses no work.
    std::map<std::string, Decisions> setAside_;
    QUndoStack undo_;
    QTimer pause_;
};

}  // namespace npuwb::ui
