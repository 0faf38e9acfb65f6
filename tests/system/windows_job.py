"""A Windows Job Object, which lists a process's descendants even after their parents have gone."""

import contextlib
import ctypes
import functools
from ctypes import wintypes

import psutil

CREATE_SUSPENDED = 0x4
_PROCESS_ID_LIST = 3
_THIS_PROCESS = -1


class _ProcessIds(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * 1024),
    )


class Job:
    """It ends no process, so those that tourney leaves behind are still there to be seen."""

    def __init__(self, process_handle):
        self._kernel = ctypes.WinDLL("kernel32")
        self._kernel.CreateJobObjectW.restype = wintypes.HANDLE
        self._handle = wintypes.HANDLE(self._kernel.CreateJobObjectW(None, None))
        assert self._kernel.AssignProcessToJobObject(self._handle, wintypes.HANDLE(process_handle))

    def processes(self):
        found = _ProcessIds()
        assert self._kernel.QueryInformationJobObject(
            self._handle, _PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        members = []
        for pid in found.ids[: found.listed]:
            with contextlib.suppress(psutil.Error, OSError):  # it has just ended
                process = psutil.Process(pid)
                if process.name() != "conhost.exe":  # Windows' own, for each console
                    members.append(process)
        return members


@functools.cache
def own_job():
    """Of this process, and of those that it starts after the first call."""
    return Job(_THIS_PROCESS)
