"""Optional dependencies, imported when first needed."""

import importlib
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any


class MissingExtraError(ImportError):
    """The message is one line, with the command that installs the extra."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(f'this needs {module}: pip install "imcomplexity[{extra}]"') from error


def lazy(
    package: dict[str, Any], homes: Mapping[str, str], needs: tuple[str, str] | None = None
) -> Callable[[str], Any]:
    """A `__getattr__` for the package with these globals, which imports each name on first use.

    `homes` gives the module that holds a name. A module is its own home. `needs` is for `require`.
    """

    def get(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        if needs:
            require(*needs)
        module = importlib.import_module(f".{homes[name]}", package["__name__"])
        package[name] = module if homes[name] == name else getattr(module, name)
        return package[name]

    return get
