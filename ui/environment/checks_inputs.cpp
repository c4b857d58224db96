#include "ui/environment/checks_inputs.h"

#include <QBoxLayout>

#include "core/base/strings.h"
#include "core/project/host_checks.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {
namespace {

/// Uses whatever width is available.
class PathComboBox : public ComboBox {
public:
    PathComboBox() {
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
        setMinimumContentsLength(8);
    }
};

/// An item's data is its setting. "Other…" has no data.
void fillPathChoice(QComboBox* box, const std::string& setting, const std::string* inUse,
                    std::vector<std::string> choices) {
    box->clear();
    box->addItem(inUse == nullptr || !setting.empty() ? say("Found automatically")
                 : inUse->empty()                     ? say("auto: none found")
                                                      : say("auto: {}", *inUse),
                 QString(""));
    if (!setting.empty() && !isAmong(setting, choices)) {
        choices.insert(choices.begin(), setting);
    }
    for (const std::string& choice : choices) {
        box->addItem(choice == noCannScript ? say("Load none") : toQt(choice), toQt(choice));
    }
    box->addItem(say("Other…"));
    box->setCurrentIndex(setting.empty() ? 0 : box->findData(toQt(setting)));
    box->setToolTip(toolTipOf(box->currentText()));
}

}  // namespace

ChecksInputs::ChecksInputs()
    : stack_(new ComboBox),
      cannScript_(makePathChoice("cannScript", &HostSpec::cannScript)),
      python_(makePathChoice("python", &HostSpec::python)) {
    stack_->setObjectName("stack");
    stack_->addItems({say("Automatic"), "TensorFlow 2", "TensorFlow 1"});
    stack_->setItemData(1, toQt(stackTitle(Stack::Tf2)), Qt::ToolTipRole);
    stack_->setItemData(2, toQt(stackTitle(Stack::Tf1)), Qt::ToolTipRole);
    connect(stack_, &QComboBox::activated, this, &ChecksInputs::stackChanged);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    for (const auto& [title, box] :
         {std::pair(say("Stack"), stack_), {say("CANN script"), cannScript_}, {say("Python"), python_}}) {
        box->setAccessibleName(title);
        row->addWidget(makeLabel(title, "muted"));
        row->addWidget(box, box == stack_ ? 0 : 1);
        row->addSpacing(box == python_ ? 0 : 6);
    }
}

QComboBox* ChecksInputs::makePathChoice(const char* name, std::string HostSpec::*setting) {
    auto* box = new PathComboBox;
    box->setObjectName(name);
    connect(box, &QComboBox::activated, this, [this, box, setting] {
        const QVariant chosen = box->currentData();
        HostSpec edited = host_;
        edited.*setting = chosen.toString().toStdString();
        if (!chosen.isValid()) {
            box->setCurrentIndex(std::max(box->findData(toQt(host_.*setting)), 0));
            Q_EMIT hostEditWanted();
        } else if (edited != host_) {
            Q_EMIT hostEdited(edited);
        }
    });
    return box;
}

void ChecksInputs::showFor(const HostSpec& host, const EnvResult* result) {
    const bool isSaved =
        host.isSnapshot() || (result != nullptr && (!result->snapshot.empty() || !areChecksOf(*result, host)));
    host_ = result != nullptr && isSaved ? result->host : host;
    const HostSetup setup = result == nullptr ? HostSetup() : result->setup;
    std::vector<std::string> scripts = setup.cannScripts;
    scripts.emplace_back(noCannScript);
    fillPathChoice(cannScript_, host_.cannScript, result == nullptr ? nullptr : &setup.cannScript, scripts);
    fillPathChoice(python_, host_.python, result == nullptr ? nullptr : &setup.python, setup.pythons);
    cannScript_->setEnabled(!isSaved);
    python_->setEnabled(!isSaved);
    stack_->setItemText(0, result == nullptr || stack()
                               ? say("Automatic")
                               : say("auto: {}", result->stack == Stack::Tf1 ? "TensorFlow 1" : "TensorFlow 2"));
}

std::optional<Stack> ChecksInputs::stack() const {
    return stack_->currentIndex() == 0 ? std::nullopt
                                       : std::optional(stack_->currentIndex() == 1 ? Stack::Tf2 : Stack::Tf1);
}

void ChecksInputs::resetStack() {
    stack_->setCurrentIndex(0);
}

}  // namespace npuwb::ui
