"""Makes the adapter's modules from the catalogue, so that nothing else can be imported."""

import importlib
import importlib.machinery
import os
import sys
import types

from . import catalogue, record

_COMPAT_ROOT = "npu_device.compat.v1"


def _checked(api, implementation):
    """Puts the catalogue's signature in front of an implementation, which receives every argument in order."""
    name = api["name"]
    if api["kind"] == "value":
        return implementation
    signature = catalogue.signature(api)

    def bind(args, kwargs):
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        record.add(name, arguments={key: record.describe(value) for key, value in bound.arguments.items()})
        if implementation is None:
            raise NotImplementedError(f"the test double has no CPU version of {name}")
        bound.apply_defaults()
        return bound

    def call(*args, **kwargs):
        bound = bind(args, kwargs)
        return implementation(*bound.args, **bound.kwargs)

    def construct(self, *args, **kwargs):
        bound = bind(args, kwargs)
        if getattr(implementation, "takes_keywords", False):
            implementation.__init__(self, **bound.arguments)
        else:
            implementation.__init__(self, *bound.args, **bound.kwargs)

    if api["kind"] == "class":
        construct.__signature__ = signature
        return type(name, (implementation or object,), {"__init__": construct})
    call.__name__ = name
    return call


def _uncatalogued(name):
    def refuse(*_args, **_kwargs):
        raise NotImplementedError(f"the catalogue has no signature for {name}")

    return refuse


class _Finder:
    """Finds and loads the modules under one package."""

    def __init__(self, root, homes, implementations):
        self.root = root
        self.homes = homes
        self.implementations = implementations
        self.paths = {home.rsplit(".", depth)[0] for home in homes for depth in range(home.count("."))}

    def find_spec(self, name, _path, _target=None):
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if name in self.paths else None

    def create_module(self, _spec):
        return None

    def exec_module(self, module):
        for api in self.homes.get(module.__name__, []):
            if api["kind"] == "module":
                record.add(api["name"])
            elif api["kind"] != "method":
                setattr(module, api["name"], _checked(api, getattr(self.implementations, api["name"], None)))
        if module.__name__ == f"{self.root}.npu_init":
            self._complete_npu_init(module)

    def _complete_npu_init(self, module):
        import tensorflow
        from tensorflow.core.protobuf import config_pb2, rewriter_config_pb2
        from tensorflow.python.client import session
        from tensorflow.python.training import session_run_hook

        # These overwrite a script's own names, as they do with the adapter.
        names = {name: _uncatalogued(name) for name in catalogue.STAR_IMPORT_BINDS}
        names.update(
            os=os,
            tf=tensorflow.compat.v1 if self.root == _COMPAT_ROOT else tensorflow,
            session=session,
            backend=tensorflow.compat.v1.keras.backend,
            RewriterConfig=rewriter_config_pb2.RewriterConfig,
            config_pb2=config_pb2,
            rewriter_config_pb2=rewriter_config_pb2,
            session_run_hook=session_run_hook,
        )
        for home, apis in self.homes.items():
            for api in apis:
                if api["star"] == "yes":
                    names[api["name"]] = getattr(importlib.import_module(home), api["name"])
                elif api["star"] != "no":
                    names[api["star"]] = importlib.import_module(home)
        vars(module).update(names)
        self.implementations.patch_sessions()


def _install_graph_api(root):
    from . import graph_api

    homes = {}
    for api in catalogue.APIS:
        if api["package"] == "npu_bridge" and (root != _COMPAT_ROOT or api.get("compat_v1", True)):
            home = api["module"].replace("npu_bridge", root, 1)
            homes.setdefault(f"{home}.{api['name']}" if api["kind"] == "module" else home, []).append(api)
    sys.meta_path.append(_Finder(root, homes, graph_api))


def _require_tensorflow(package, major):
    import tensorflow

    if not tensorflow.__version__.startswith(f"{major}."):
        raise ImportError(f"{package} needs TensorFlow {major}, not {tensorflow.__version__}")


def install_bridge():
    _require_tensorflow("npu_bridge", 1)
    from . import synthetic_precision

    _install_graph_api("npu_bridge")
    synthetic_precision.watch_imports()


def install_device():
    _require_tensorflow("npu_device", 2)
    from . import eager_api, synthetic_precision

    synthetic_precision.watch_imports()
    apis = [api for api in catalogue.APIS if api["package"] == "npu_device"]
    homes = {}
    for api in apis:
        homes.setdefault(api.get("defined_in", api["module"]), []).append(api)
    finder = _Finder("npu_device", homes, eager_api)
    sys.meta_path.append(finder)
    _install_graph_api(_COMPAT_ROOT)

    package = sys.modules["npu_device"]
    finder.exec_module(package)
    loaded = {home: importlib.import_module(home) for home in homes}
    # As in the adapter, `npu_device.distribute` and its like are one thing as an attribute and another in an import:
    # `npu.distribute.all_reduce` works, and `from npu_device.distribute import all_reduce` does not.
    for api in apis:
        if "defined_in" in api:
            owner = package
            for part in api["module"].split(".")[1:]:
                if not isinstance(getattr(owner, part, None), types.SimpleNamespace):
                    setattr(owner, part, types.SimpleNamespace())
                owner = getattr(owner, part)
            setattr(owner, api["name"], getattr(loaded[api["defined_in"]], api["name"]))
