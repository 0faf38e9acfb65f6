"""Keeps Dask's own logging and warnings off the terminal. We say what matters in our own words."""

import contextlib
import logging
import warnings
from collections.abc import Iterator

from distributed.versions import VersionMismatchWarning

_LOGGERS = ("dask", "distributed", "tornado")


@contextlib.contextmanager
def dask_silenced() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module=rf"({'|'.join(_LOGGERS)})(\.|$)")
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        # Dask gives some of its loggers a level of their own, so the top ones are not enough.
        for name in {*_LOGGERS, *logging.root.manager.loggerDict}:
            if name.partition(".")[0] in _LOGGERS:
                logger = logging.getLogger(name)
                undo.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)
        yield
