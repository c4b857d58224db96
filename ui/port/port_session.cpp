#include "ui/port/port_session.h"

#include "core/porting/port.h"

namespace npuwb::ui {

/// Swaps the session's decisions with its own copy. The same swap serves as both redo and undo.
class PortSession::DecideCommand : public QUndoCommand {
public:
    DecideCommand(PortSession& session, Decisions decisions, bool isTyped)
        : session_(session), other_(std::move(decisions)), isTyped_(isTyped) {}

    void undo() override { redo(); }
    void redo() override {
        std::swap(session_.decisions_, other_);
        if (!std::exchange(isTyped_, false)) {
            session_.pause_.stop();
            Q_EMIT session_.decisionsChanged();
        }
    }

private:
    PortSession& session_;
    Decisions other_;
    bool isTyped_;
};

PortSession::PortSession()
    : Session([](const PortRequest& request, const PortResult* /*previous*/, const Job& job,
                 const ShowPartial& /*show*/) { return analyseProject(request, job); }) {
    connect(this, &PortSession::changed, this, &PortSession::followResult);
    pause_.setSingleShot(true);
    pause_.setInterval(300);
    connect(&pause_, &QTimer::timeout, this, &PortSession::decisionsChanged);
}

void PortSession::restore(const PortRequest& request, const Decisions& decisions) {
    pause_.stop();
    reviewed_.reset();
    setAside_.clear();
    decisions_ = decisions;
    Session::restore(request);
    undo_.clear();
}

void PortSession::followResult() {
    if (!result() || result() == reviewed_) {
        return;
    }
    if (reviewed_ && !isSameFile(reviewed_->request.input, result()->request.input)) {
        setAside_[realPath(reviewed_->request.input)] = std::move(decisions_);
        decisions_ = setAside_[realPath(result()->request.input)];
        undo_.clear();
    }
    pause_.stop();
    reviewed_ = result();
    Q_EMIT resultChanged();
}

void PortSession::decide(const std::vector<const Fix*>& fixes, FixDecision decision) {
    Decisions changed = decisions_;
    for (const Fix* fix : fixes) {
        if (!fix->followsOthers) {
            changed.fixes[fix->id] = decision;
        }
    }
    change(changed);
}

void PortSession::change(const Decisions& decisions) {
    if (decisions != decisions_) {
        undo_.push(new DecideCommand(*this, decisions, false));
    }
}

void PortSession::type(const PortedFile& file, std::string_view text) {
    Decisions changed = withEditedText(*reviewed_, file, decisions_, text);
    if (changed == decisions_) {
        return;
    }
    if (pause_.isActive()) {
        decisions_ = std::move(changed);
    } else {
        undo_.push(new DecideCommand(*this, std::move(changed), true));
    }
    pause_.start();
    Q_EMIT typed();
}

}  // namespace npuwb::ui
