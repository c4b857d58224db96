#include <memory>

#include "tensorflow/core/public/session.h"

int main() {
    tensorflow::SessionOptions options;
    options.config.set_inter_op_parallelism_threads(1);
    const std::unique_ptr<tensorflow::Session> session(tensorflow::NewSession(options));
    return session->Close().ok() ? 0 : 1;
}
