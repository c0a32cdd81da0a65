"""Where the programs and the data are: in the wheel, or else in a checkout that has been built."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IS_INSTALLED = (_PACKAGE / "bin").is_dir()
_CHECKOUT = _PACKAGE.parent.parent


def program_folder() -> Path:
    """Has tacctl and the other programs."""
    if _IS_INSTALLED:
        return _PACKAGE / "bin"
    return Path(os.environ.get("TAC_BIN_DIR") or _CHECKOUT / "build" / "bin")


def library_folder() -> Path:
    """Has the runtime library and the stand-in accelerator, built for this machine."""
    return _PACKAGE / "lib" if _IS_INSTALLED else program_folder()


def data_folder() -> Path:
    """Has examples/, the runtime library's source in runtime/, and scripts/build-android."""
    return _PACKAGE / "data" if _IS_INSTALLED else _CHECKOUT
