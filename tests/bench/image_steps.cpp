// For image_bench.py: opens two files in the image view, presses a key to step through their samples, and prints how
// long each step took until it was painted.

#include <QApplication>
#include <QElapsedTimer>
#include <QKeyEvent>

#include <iostream>

#include "core/accuracy/compare.h"
#include "core/accuracy/images/comparison_images.h"
#include "core/base/json.h"
#include "ui/images/image_panes.h"
#include "ui/images/image_view.h"
#include "ui/theme/theme.h"

namespace {

using namespace npuwb;

double secondsUntilPainted(ui::ImageView& view, const std::function<void()>& act) {
    QElapsedTimer clock;
    clock.start();
    act();
    while (view.isBusy()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    view.repaint();
    return static_cast<double>(clock.nsecsElapsed()) / 1e9;
}

Json timeSteps(const std::string& reference, const std::string& candidate, int steps) {
    const ImagePair images = imagesOf(compare({reference, {{candidate}}}).comparisons.at(0));
    ui::ImageView view;
    view.resize(1200, 480);
    view.show();
    const auto* panes = view.findChild<ui::ImagePanes*>();
    Json result = {{"open", secondsUntilPainted(view, [&] { view.display(images); })}};
    result["opened_on"] = view.choice().value().sample;
    for (int step = 0; step < steps; ++step) {
        QKeyEvent press(QEvent::KeyPress, Qt::Key_PageDown, Qt::NoModifier);
        const double seconds = secondsUntilPainted(view, [&] { QApplication::sendEvent(&view, &press); });
        if (!panes->whole()) {
            throw std::runtime_error(panes->notice().toStdString());
        }
        const ImageFrame& frame = panes->whole()->frame;
        result["steps"].push_back({{"seconds", seconds},
                                   {"sample", frame.choice.sample},
                                   {"is_mask", frame.choice.layer == ImageLayer::Mask},
                                   {"over_limit", frame.tally.overLimit},
                                   {"changed", frame.tally.changed + frame.tally.ties}});
    }
    result["tolerance"] = images.tolerance;
    return result;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const QApplication application(argc, argv);
        if (argc != 4) {
            throw std::runtime_error("usage: image_steps REFERENCE CANDIDATE STEPS");
        }
        ui::applyTheme("light");
        std::cout << timeSteps(argv[1], argv[2], std::stoi(argv[3])) << '\n';
        return 0;
    } catch (const std::exception& problem) {
        std::cerr << problem.what() << '\n';
        return 2;
    }
}
