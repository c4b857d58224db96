#include "ui/window/application.h"

int main(int argc, char** argv) {
    return npuwb::ui::runApplication(argc, argv);
}
