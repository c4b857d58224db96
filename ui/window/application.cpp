#include "ui/window/application.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QRegularExpression>
#include <QScreen>
#include <QSettings>

#include <iostream>

#include "core/base/locale.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/io/files.h"
#include "core/io/user_folders.h"
#include "core/project/recovery.h"
#include "core/report/document_json.h"
#include "ui/page/page.h"
#include "ui/project/session.h"
#include "ui/report/pdf_renderer.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/help_text.h"
#include "ui/window/languages.h"
#include "ui/window/main_window.h"

namespace npuwb::ui {
namespace {

void describeOptions(QCommandLineParser& parser) {
    parser.setApplicationDescription(say("NPU Workbench: move TensorFlow code to Ascend NPUs, and check the result."));
    parser.addPositionalArgument("FILE", say("Files or folders to open"), "[FILE...]");
    parser.addOptions(
        {{{"h", "help"}, say("Print this help")},
         {"version", say("Print the version")},
         {"sample", say("Open the built-in sample, which is emulated on CPU")},
         {"page", say("Start on this page"), "NAME"},
         {"tab", say("Start on this tab, such as checks"), "NAME"},
         {"host", say("Choose this SSH host"), "NAME"},
         {"theme", say("The colour theme, for this session only"), "system|light|dark"},
         {"lang", say("The language of messages and reports"), "en|zh_CN"},
         {"size", say("The window's size, such as 1366x768"), "WxH"},
         {"screenshot", say("Save a picture of the window once its jobs end, then exit"), "PNG"},
         {"render-pdf", say("Draw the saved report FILE, or the one on standard input, as a PDF, then exit"), "PDF"}});
}

/// A GUI application aborts without a display, unless it is told to draw off screen.
void choosePlatform(const QCommandLineParser& parser) {
    const bool hasDisplay = !qEnvironmentVariableIsEmpty("DISPLAY") ||
                            !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
                            !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
    if (parser.isSet("render-pdf") || parser.isSet("help") || (parser.isSet("screenshot") && !hasDisplay)) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qunsetenv("QT_QPA_PLATFORMTHEME");
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
            if (type == QtCriticalMsg || type == QtFatalMsg) {
                std::cerr << text.toStdString() << '\n';
            }
        });
    } else if (!hasDisplay) {
        throw Error(msg("There is no display. Use npuwb in a terminal, or connect with ssh -X."));
    }
}

std::vector<std::string> pathsGiven(const QCommandLineParser& parser) {
    std::vector<std::string> paths;
    for (const QString& path : parser.positionalArguments()) {
        paths.push_back(toPath(path));
    }
    return paths;
}

void renderSavedReport(const QCommandLineParser& parser) {
    const QStringList files = parser.positionalArguments();
    const Bytes saved = files.isEmpty() ? bytesInMemory("stdin", {std::istreambuf_iterator<char>(std::cin), {}})
                                        : openFile(toPath(files.front()));
    for (const Message& remark :
         renderPdf(parseDocument(*saved), {toPath(parser.value("render-pdf")), pathsGiven(parser)})) {
        std::cout << remark.text() << '\n';
    }
}

QSize parseSize(const QString& text) {
    const QRegularExpressionMatch match = QRegularExpression("^([1-9]\\d{2,3})x([1-9]\\d{2,3})$").match(text);
    if (!match.hasMatch()) {
        throw Error(
            msg("{} is not a size. Give --size a width and a height, such as 1366x768.", inQuotes(text.toStdString())));
    }
    return {match.captured(1).toInt(), match.captured(2).toInt()};
}

void saveScreenshot(MainWindow& window, const OutputFile& file) {
    while (window.isBusy()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    // Each round settles one level of nested layouts.
    for (int round = 0; round < 5; ++round) {
        QApplication::processEvents();
    }
    QBuffer png;
    png.open(QIODevice::WriteOnly);
    window.grab().save(&png, "PNG");
    file.write(png.data().toStdString());
}

void openWhatIsAsked(MainWindow& window, const QCommandLineParser& parser) {
    const auto chooseHost = [&] {
        if (parser.isSet("host")) {
            window.hosts().chooseByName(parser.value("host").toStdString());
        }
    };
    chooseHost();
    const std::vector<std::string> paths = pathsGiven(parser);
    if (isAnyOf(parser.value("page").toLower().toStdString(), {"loss", "operators"})) {
        // Show the page first, because these pages take files that would otherwise open elsewhere.
        window.showPage(parser.value("page"));
    }
    window.openPaths(paths);
    if (!window.project().path().empty()) {
        // The command line overrides the project.
        chooseHost();
    }
    if (parser.isSet("sample")) {
        window.project().loadSample();
    }
    if (parser.isSet("page")) {
        window.showPage(parser.value("page"));
    } else if (parser.isSet("tab")) {
        window.showPageWithTab(parser.value("tab"));
    } else if (parser.isSet("sample") && paths.empty()) {
        window.showPage("accuracy");
    }
    if (parser.isSet("tab")) {
        window.currentPage()->showTab(parser.value("tab"));
    }
}

int runWindow(const QCommandLineParser& parser) {
    // A screenshot neither shows nor changes the user's settings and unsaved work.
    const std::optional<TemporaryFolder> scratch =
        parser.isSet("screenshot") ? std::optional<TemporaryFolder>(std::in_place) : std::nullopt;
    QSettings settings(
        scratch ? toQt(scratch->path("settings")) : QSettings("npu-workbench", "npu-workbench").fileName(),
        QSettings::IniFormat);
    try {
        // The hosts' prefixes and the forms' arguments are kept there as they were typed.
        makePrivateFolder(parentFolder(toPath(settings.fileName())));
    } catch (const Error&) {
        // Then no settings are saved, but the window still works.
    }
    applyLanguage(parser.isSet("lang") ? currentLanguage() : preferredLanguage(settings));
    if (parser.isSet("theme") && !isThemeName(parser.value("theme"))) {
        throw Error(msg("There is no theme {}. Give --theme system, light or dark.",
                        inQuotes(parser.value("theme").toStdString())));
    }
    applyTheme(parser.isSet("theme") ? parser.value("theme") : settings.value("theme").toString());

    // Under a style sheet, Qt styles a widget again each time that it or an ancestor gets a parent.
    const QString styleSheet = qApp->styleSheet();
    qApp->setStyleSheet({});
    auto window = std::make_unique<MainWindow>(settings, scratch ? std::string() : defaultRecoveryFolder());
    qApp->setStyleSheet(styleSheet);
    followSuccessors(window);
    if (parser.isSet("size") || scratch) {
        window->resize(parser.isSet("size") ? parseSize(parser.value("size")) : QSize(1440, 900));
    } else if (window->height() >= window->screen()->availableSize().height()) {
        // Otherwise the title bar pushes the job bar off the screen.
        window->setWindowState(Qt::WindowMaximized);
    }
    openWhatIsAsked(*window, parser);
    window->show();
    if (!scratch) {
        return QApplication::exec();
    }
    saveScreenshot(*window, {toPath(parser.value("screenshot")), pathsGiven(parser)});
    return 0;
}

/// Before the options are described, since their descriptions are translated.
void chooseLanguage(const QStringList& arguments) {
    setLanguage(languageFromLocale());
    QCommandLineParser parser;
    describeOptions(parser);
    // Errors in the other options are reported later, in this language.
    parser.parse(arguments);
    if (const QStringList codes = parser.values("lang"); !codes.isEmpty()) {
        setLanguage(languageFromCode(codes.last().toStdString()));
    }
}

}  // namespace

int runApplication(int argc, char** argv) {
    try {
        QStringList arguments;
        for (const char* argument : std::span(argv, static_cast<std::size_t>(argc))) {
            arguments << QString::fromUtf8(argument);
        }
        chooseLanguage(arguments);
        QCommandLineParser parser;
        describeOptions(parser);
        if (!parser.parse(arguments)) {
            throw Error(parseFailure(parser));
        }
        if (parser.isSet("version")) {
            std::cout << "npu-workbench " << productVersion() << '\n';
            return 0;
        }
        choosePlatform(parser);
        int programNameOnly = 1;
        const QApplication application(programNameOnly, argv);
        QApplication::setDesktopFileName("npu-workbench");
        if (parser.isSet("help")) {
            std::cout << helpText(parser);
        } else if (parser.isSet("render-pdf")) {
            renderSavedReport(parser);
        } else {
            return runWindow(parser);
        }
        return 0;
    } catch (const std::exception&) {
        std::cerr << forTerminal(Error::current().message().text()) << '\n';
        return 2;
    }
}

}  // namespace npuwb::ui
