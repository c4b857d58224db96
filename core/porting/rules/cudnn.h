#pragma once

#include "core/porting/script.h"

namespace npuwb::rules {

/// Whether it names Keras's CuDNNLSTM or CuDNNGRU.
bool usesCudnnLayers(const Script& script);
/// Whether it makes a Keras model from a saved configuration.
bool loadsKerasModels(const Script& script);

/// The keywords with which the standard layer, "LSTM" or "GRU", computes what cuDNN does.
std::vector<std::pair<std::string, std::string>> cudnnSettingsOf(std::string_view layer);
/// The same settings, written as the arguments of a call.
std::string cudnnArgumentsOf(std::string_view layer);

/// Whether a resolved name is in Keras, either TensorFlow's or the stand-alone package.
inline bool isInKeras(std::string_view name) {
    return isWithin(name, {"tf.keras", "keras"});
}

}  // namespace npuwb::rules
