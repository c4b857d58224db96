#pragma once

#include <QObject>

#include <functional>

#include "ui/page/page.h"

namespace npuwb::ui {

/// The place of a page in the window. The page is built when it is first needed, and holds no work until then.
class LazyPage : public QObject {
    Q_OBJECT

public:
    /// `build` must give the page a parent, or a receiver of `created` must.
    LazyPage(PageInfo info, std::function<Page*()> build, QObject* parent);

    const PageInfo& info() const { return info_; }
    /// Nothing for a page that is not a step of the work.
    std::optional<WorkStep> step() const { return workStepFromId(info_.id.toStdString()); }
    /// Builds it if needed.
    Page& page();
    /// Null until it is built.
    Page* built() const { return page_; }

    /// These two are as those of `Page`, and build nothing.
    StepState state() const;
    bool isListed() const { return page_ != nullptr ? page_->isListed() : step().has_value(); }

Q_SIGNALS:
    void created(npuwb::ui::Page* page);
    void stateChanged();

private:
    PageInfo info_;
    std::function<Page*()> build_;
    Page* page_ = nullptr;
};

}  // namespace npuwb::ui
