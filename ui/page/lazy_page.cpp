#include "ui/page/lazy_page.h"

namespace npuwb::ui {

LazyPage::LazyPage(PageInfo info, std::function<Page*()> build, QObject* parent)
    : QObject(parent), info_(std::move(info)), build_(std::move(build)) {}

Page& LazyPage::page() {
    if (page_ == nullptr) {
        page_ = build_();
        connect(page_, &Page::stateChanged, this, &LazyPage::stateChanged);
        Q_EMIT created(page_);
        Q_EMIT stateChanged();
    }
    return *page_;
}

StepState LazyPage::state() const {
    if (page_ != nullptr) {
        return page_->state();
    }
    const std::optional<WorkStep> own = step();
    return own ? notStarted(*own) : StepState();
}

}  // namespace npuwb::ui
