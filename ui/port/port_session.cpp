#include "ui/port/port_session.h"

#include "core/porting/port.h"

namespace npuwb::ui {

/// Swaps the decisions on some fixes with those that it holds, which both does and undoes it.
class PortSession::DecideCommand : public QUndoCommand {
public:
    using Changes = std::map<std::string, std::optional<FixDecision>>;

    DecideCommand(PortSession& session, Changes changes) : session_(session), changes_(std::move(changes)) {}

    void undo() override { redo(); }
    void redo() override {
        for (auto& [id, decision] : changes_) {
            const auto old = session_.decisions_.extract(id);
            if (decision) {
                session_.decisions_[id] = *decision;
            }
            decision = old ? std::optional(old.mapped()) : std::nullopt;
        }
        Q_EMIT session_.decisionsChanged();
    }

private:
    PortSession& session_;
    Changes changes_;
};

PortSession::PortSession()
    : Session([](const PortRequest& request, const PortResult* /*previous*/, const Job& job,
                 const ShowPartial& /*show*/) { return analyseProject(request, job); }) {
    connect(this, &PortSession::changed, this, &PortSession::followResult);
}

void PortSession::restore(const PortRequest& request, const Decisions& decisions) {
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
    reviewed_ = result();
    Q_EMIT resultChanged();
}

void PortSession::decide(const std::vector<const Fix*>& fixes, FixDecision decision) {
    DecideCommand::Changes changes;
    for (const Fix* fix : fixes) {
        const auto old = decisions_.find(fix->id);
        if (!fix->followsOthers && (old == decisions_.end() || old->second != decision)) {
            changes[fix->id] = decision;
        }
    }
    if (!changes.empty()) {
        undo_.push(new DecideCommand(*this, std::move(changes)));
    }
}

}  // namespace npuwb::ui
