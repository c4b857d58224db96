#include "tensorflow/core/public/session.h"

tensorflow::Status connect(tensorflow::Session** session) {
    return tensorflow::NewSession(tensorflow::SessionOptions(), session);
}
