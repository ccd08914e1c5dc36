"""Every Python of a check imports this as it starts. It waits for unittest, which most never import."""

import os
import sys


class UnittestFinder(object):
    def find_spec(self, name, path=None, target=None):
        if name != "unittest":
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        spec = PathFinder.find_spec(name)
        if spec and isinstance(spec.loader, SourceFileLoader):
            self.watch_after(spec.loader, spec.loader.exec_module)
        return spec

    def watch_after(self, loader, execute):
        def exec_module(module):
            del loader.exec_module
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            execute(module)
            # A script may have replaced `sys.path` by now.
            sys.path.append(HERE)
            try:
                if hasattr(module, "TextTestRunner"):
                    __import__("pawl_unittest").install(module)
            finally:
                sys.path.pop()

        loader.exec_module = exec_module


def import_the_hidden_one():
    """Runs the `sitecustomize` that this file stands in front of."""
    own, path = sys.modules.pop("sitecustomize"), sys.path[:]
    sys.path[:] = [entry for entry in path if entry != HERE]
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = own
    finally:
        if HERE in path:
            sys.path.insert(path.index(HERE), HERE)


HERE = os.path.dirname(__file__)
if sys.version_info >= (3, 5):
    if os.environ.get("PAWL_HOOKS", HERE) == HERE:
        sys.meta_path.insert(0, UnittestFinder())
    import_the_hidden_one()
