from .small import Scorer, build  # noqa: F401
