"""A test double of the TensorFlow 2 adapter. Its modules are made from the catalogue on import."""

from adapter_double import modules

modules.install_device()
