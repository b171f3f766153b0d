"""Optional dependencies, imported when first needed."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """The message is one line, with the command that installs the extra."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(f'this needs {module}: pip install "imcomplexity[{extra}]"') from error
