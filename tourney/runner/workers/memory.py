"""Ends a worker process that is out of memory, so that its parent replaces it.

It cannot go on: an error in reading an engine's pipe, for one, would pass for the engine's crash.
This module imports next to nothing, since memory can run out during imports.
"""

import errno
import os
import sys
import threading

OUT_OF_MEMORY = 71  # the exit status; EX_OSERR in sysexits.h

# Where Python has no error of its own for it. C code that cannot allocate may raise SystemError.
_SIGNS = {
    RuntimeError: ("can't start new thread", "can't allocate"),
    ImportError: ("failed to map segment", "cannot map zero-fill", "annot allocate memory"),
    SystemError: ("without exception set", "without setting an exception"),
}
_WINDOWS_CODES = (8, 14, 1450, 1455)  # no memory, no system resources, or no room to page


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether that is the error, or what led to it."""
    while error is not None:
        if isinstance(error, MemoryError):
            return True
        if isinstance(error, OSError) and error.errno == errno.ENOMEM:
            return True
        if getattr(error, "winerror", None) in _WINDOWS_CODES:
            return True
        if any(sign in str(error) for sign in _SIGNS.get(type(error), ())):
            return True
        error = error.__cause__ or error.__context__
    return False


def exit_if_out_of_memory(error: BaseException | None) -> None:
    try:
        if is_out_of_memory(error):
            os._exit(OUT_OF_MEMORY)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def watch_uncaught_errors() -> None:
    """In every thread, and in finalizers."""

    def in_main(kind: type[BaseException], error: BaseException, trace: object) -> None:
        exit_if_out_of_memory(error)
        sys.__excepthook__(kind, error, error.__traceback__)

    def in_finalizer(event: "sys.UnraisableHookArgs") -> None:
        exit_if_out_of_memory(event.exc_value)
        sys.__unraisablehook__(event)

    def in_thread(event: threading.ExceptHookArgs) -> None:
        exit_if_out_of_memory(event.exc_value)
        threading.__excepthook__(event)

    sys.excepthook = in_main
    sys.unraisablehook = in_finalizer
    threading.excepthook = in_thread
