#include "ui/configure/option_code_pane.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>
#include <QTabBar>
#include <QTimer>

#include <array>

#include "core/base/strings.h"
#include "ui/code/code_view.h"
#include "ui/configure/option_controls.h"
#include "ui/configure/option_session.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/panels.h"

namespace npuwb::ui {
namespace {

constexpr std::array paneDialects = {OptionDialect::Session, OptionDialect::RunConfig, OptionDialect::Global,
                                     OptionDialect::Cpp};

}  // namespace

OptionCodePane::OptionCodePane(OptionSession& session)
    : session_(session), dialects_(new QTabBar), package_(new SteadyComboBox), view_(new CodeView) {
    dialects_->setObjectName("optionDialects");
    dialects_->setDrawBase(false);
    dialects_->setUsesScrollButtons(false);
    dialects_->setElideMode(Qt::ElideRight);
    for (const OptionDialect dialect : paneDialects) {
        dialects_->addTab(toQt(dialectTitle(dialect)));
    }
    package_->setObjectName("optionPackage");
    package_->setAccessibleName(say("Stack"));
    package_->addItems({"TF 1.15, npu_bridge", "TF 2.6.5, npu_device"});
    view_->setObjectName("optionCode");

    QFrame* card = titledCard({dialects_, nullptr}, view_);
    layoutOf(card)->addWidget(makeFoot());
    setLayout(columnOf({card}));
    refresh();

    connect(dialects_, &QTabBar::currentChanged, this,
            [this](int index) { session_.setDialect(paneDialects.at(static_cast<std::size_t>(index))); });
    connect(package_, &QComboBox::activated, this,
            [this](int index) { session_.setPackage(index == 0 ? AdapterPackage::Bridge : AdapterPackage::Device); });
    connect(&session_, &OptionSession::changed, this, &OptionCodePane::refresh);
}

QWidget* OptionCodePane::makeFoot() {
    QAction* copyCode =
        decorated(makeAction(
                      this, "copyOptionCode", say("Copy code"), [this] { copy(); }, QKeySequence("Ctrl+Shift+C")),
                  "copy");
    QAction* saveCode = decorated(makeAction(this, "saveOptionCode", say("Save code…"), [this] { save(); }), "export");
    saveCode->setIconText(say("Save"));
    commands_ = {copyCode, saveCode};

    auto* foot = new QWidget;
    auto* row = new QHBoxLayout(foot);
    row->setContentsMargins(5, 4, 5, 4);
    row->addWidget(package_);
    row->addStretch();
    for (QAction* action : commands_) {
        row->addWidget(makeButton(action));
    }
    return foot;
}

void OptionCodePane::refresh() {
    const QSignalBlocker whileFollowing(dialects_);
    dialects_->setCurrentIndex(
        static_cast<int>(std::ranges::find(paneDialects, session_.dialect()) - paneDialects.begin()));
    const bool isGlobal = session_.dialect() == OptionDialect::Global;
    package_->setCurrentIndex(session_.package() == AdapterPackage::Device ? 1 : 0);
    package_->setEnabled(!isGlobal);
    package_->setToolTip(isGlobal ? say("Only npu_device has global_options()")
                                  : say("The TensorFlow and the adapter that the code is for"));
    if (code_ != session_.code().code) {
        showCode();
    }
}

void OptionCodePane::showCode() {
    const int form = dialects_->currentIndex() * 2 + package_->currentIndex();
    const bool isEdit = std::exchange(shownForm_, form) == form;
    const SourceLanguage language =
        session_.dialect() == OptionDialect::Cpp ? SourceLanguage::Cpp : SourceLanguage::Python;
    const std::size_t top = isEdit ? view_->topLine() : 0;
    view_->setLines({}, language);
    const std::string previous = std::exchange(code_, session_.code().code);
    const std::vector<std::string_view> previousLines = split(previous, '\n');

    std::vector<CodeLine> lines;
    std::vector<std::size_t> fresh;
    std::size_t longest = 0;
    for (const std::string_view line : split(trimmed(code_), '\n')) {
        if (isEdit && !isAmong(line, previousLines)) {
            fresh.push_back(lines.size());
        }
        lines.push_back({.after = lines.size() + 1, .text = line});
        longest = std::max(longest, line.size());
    }
    const std::size_t count = lines.size();
    view_->setExtent(count, 1, longest);
    view_->setLines(std::move(lines), language);
    view_->setTopLine(std::min(top, count - 1));
    if (!fresh.empty()) {
        view_->reveal(fresh.back());
    }
    view_->setCurrentLines(std::move(fresh));
}

void OptionCodePane::copy() {
    QGuiApplication::clipboard()->setText(toQt(code_));
    auto* button = findChild<QPushButton*>("copyOptionCode");
    button->setIcon(icon("check", Tone::Good));
    QTimer::singleShot(1500, button, [button] { button->setIcon(icon("copy")); });
}

void OptionCodePane::save() {
    const bool isCpp = session_.dialect() == OptionDialect::Cpp;
    if (const auto file = askForOutput(this, say("Save the code"), isCpp ? "npu_options.h" : "npu_config.py",
                                       {isCpp ? "C++ (*.h *.cc *.cpp)" : "Python (*.py)"})) {
        saveOrReport(this, file->path(), [&] { file->write(code_); });
    }
}

}  // namespace npuwb::ui
