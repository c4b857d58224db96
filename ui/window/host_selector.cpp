#include "ui/window/host_selector.h"

#include <QActionGroup>
#include <QMenu>
#include <QPainter>

#include "core/base/secrets.h"
#include "core/io/files.h"
#include "ui/page/host_list.h"
#include "ui/theme/elision.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/host_dialog.h"

namespace npuwb::ui {
namespace {

struct HostFace {
    const char* icon;
    QString kind;
    QString name;
};

HostFace faceOf(const HostSpec& spec) {
    if (spec.isSnapshot()) {
        return {"snapshot", say("Snapshot"), toQt(fileName(spec.snapshot))};
    }
    if (!spec.prefix.empty()) {
        return {"container", say("Container"), toQt(spec.ssh.empty() ? maskSecrets(spec.prefix) : spec.ssh)};
    }
    return spec.ssh.empty() ? HostFace{"desktop", say("Host"), toQt(hostLabel(spec))}
                            : HostFace{"server", say("SSH host"), toQt(spec.ssh)};
}

}  // namespace

HostSelector::HostSelector(HostList& hosts)
    : hosts_(hosts),
      menu_(new QMenu(say("H&ost"), this)),
      edit_(makeAction(this, "editHost", say("Edit host…"), [this] { editChosen(); })),
      remove_(makeAction(this, "removeHost", say("Remove from the list"), [this] { hosts_.removeChosen(); })),
      endOfHosts_(menu_->addSeparator()) {
    setObjectName("hostSelector");
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(fontMetrics().height() * 2 + 10);
    const auto openSnapshot = [this] {
        if (const auto path = askForFile(window(), say("Open snapshot"))) {
            Q_EMIT snapshotChosen(*path);
        }
    };
    menu_->setToolTipsVisible(true);
    menu_->addActions({makeAction(
                           this, "addHost", say("Add host…"), [this] { addHost(); }, QKeySequence("Ctrl+Shift+H")),
                       makeAction(this, "openSnapshot", say("Open snapshot…"), openSnapshot)});
    menu_->addSeparator();
    menu_->addActions({edit_, remove_});
    connect(menu_, &QMenu::aboutToShow, this, &HostSelector::listHosts);
    connect(this, &QPushButton::clicked, this, &HostSelector::popUp);
    connect(&hosts_, &HostList::hostChanged, this, &HostSelector::followHost);
    followHost();
}

void HostSelector::popUp() {
    menu_->popup(mapToGlobal(QPoint(0, height() + 2)));
}

void HostSelector::addHost() {
    if (HostDialog dialog(std::nullopt, window()); dialog.exec() == QDialog::Accepted) {
        hosts_.choose(dialog.spec());
    }
}

void HostSelector::editChosen() {
    if (HostDialog dialog(hosts_.chosen(), window()); dialog.exec() == QDialog::Accepted) {
        hosts_.replaceChosen(dialog.spec());
    }
}

void HostSelector::followHost() {
    const QString label = toQt(hostLabel(hosts_.chosen()));
    setText(buttonTextOf(label));
    setToolTip(toolTipOf(say("{}\nClick to choose the host for checks and runs.", label.toStdString())));
    edit_->setEnabled(!hosts_.chosen().isSnapshot());
    remove_->setEnabled(!hosts_.chosen().isThisMachine());
    update();
}

void HostSelector::listHosts() {
    delete menu_->findChild<QActionGroup*>();
    auto* group = new QActionGroup(menu_);
    for (const HostSpec& spec : hosts_.specs()) {
        QAction* action =
            group->addAction(buttonTextOf(elided(fontMetrics(), toQt(hostLabel(spec)), Qt::ElideMiddle, 500)));
        action->setCheckable(true);
        action->setChecked(spec == hosts_.chosen());
        action->setToolTip(toolTipOf(toQt(spec.isSnapshot() ? spec.snapshot : spec.sshConfig)));
        connect(action, &QAction::triggered, this, [this, spec] { hosts_.choose(spec); });
    }
    menu_->insertActions(endOfHosts_, group->actions());
}

void HostSelector::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    const HostFace face = faceOf(hosts_.chosen());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? Theme::dark().accent : mixed(theme.sidebar, Qt::white, 0.16F));
    painter.setBrush(mixed(theme.sidebar, Qt::white, underMouse() ? 0.11F : 0.05F));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);

    const qreal side = fontMetrics().height();
    const qreal middle = height() / 2.0;
    paintIcon(painter, QRectF(9, middle - side / 2, side, side), face.icon, theme.sidebarText);
    paintIcon(painter, QRectF(width() - 20, middle - 8, 16, 16), "chevron", theme.sidebarText);
    const QRectF line(side + 18, middle - side, width() - side - 38, side);
    painter.setPen(theme.sidebarText);
    painter.setFont(scaledFont(0.85));
    painter.drawText(line, Qt::AlignVCenter, face.kind);
    painter.setPen(Qt::white);
    painter.setFont(scaledFont(1));
    painter.drawText(line.translated(0, side - 2), Qt::AlignVCenter | Qt::TextSingleLine,
                     elided(painter.fontMetrics(), face.name, Qt::ElideMiddle, qRound(line.width())));
}

}  // namespace npuwb::ui
