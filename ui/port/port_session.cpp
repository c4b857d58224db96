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

PortSession::PortSession() {
    connect(&runner_, &JobRunner::cancelled, this, &PortSession::revert);
    connect(&runner_, &JobRunner::failed, this, &PortSession::revert);
}

void PortSession::submit(const PortRequest& request) {
    request_ = request;
    runner_.start([this, request](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, result = std::make_shared<const PortResult>(analyseProject(request, job))] { accept(result); });
    });
}

void PortSession::restore(const PortRequest& request, const Decisions& decisions) {
    runner_.abandon();
    result_.reset();
    setAside_.clear();
    undo_.clear();
    request_ = accepted_ = request;
    decisions_ = decisions;
    if (!request.input.empty()) {
        submit(request);
    }
}

void PortSession::accept(const PortPointer& result) {
    if (result_ && !isSameFile(result_->request.input, result->request.input)) {
        setAside_[realPath(result_->request.input)] = std::move(decisions_);
        decisions_ = setAside_[realPath(result->request.input)];
        undo_.clear();
    }
    accepted_ = request_;
    result_ = result;
    Q_EMIT resultChanged();
}

void PortSession::revert() {
    request_ = accepted_;
    Q_EMIT reverted();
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
