"""Horovod with one rank, for running the original scripts. The ported ones run without it."""
