"""A Windows Job Object, which lists a process's descendants even after their parents have gone."""

import contextlib
import ctypes
import functools
from ctypes import wintypes

import psutil

CREATE_SUSPENDED = 0x4
_PROCESS_ID_LIST = 3
_QUERY_LIMITED_INFORMATION = 0x1000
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
        self._kernel.CreateJobObjectW.restype = self._kernel.OpenProcess.restype = wintypes.HANDLE
        self._handle = wintypes.HANDLE(self._kernel.CreateJobObjectW(None, None))
        assert self._kernel.AssignProcessToJobObject(self._handle, wintypes.HANDLE(process_handle))

    def processes(self):
        found = _ProcessIds()
        assert self._kernel.QueryInformationJobObject(
            self._handle, _PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        members = []
        for pid in found.ids[: found.listed]:
            if not self._is_console(pid):
                with contextlib.suppress(psutil.NoSuchProcess):
                    members.append(psutil.Process(pid))
        return members

    def _is_console(self, pid):
        """Windows starts one of these for each console. psutil gets no names from Wine."""
        process = wintypes.HANDLE(self._kernel.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid))
        name = ctypes.create_unicode_buffer(1024)
        size = wintypes.DWORD(len(name))
        self._kernel.QueryFullProcessImageNameW(process, 0, name, ctypes.byref(size))
        self._kernel.CloseHandle(process)
        return name.value.endswith("conhost.exe")


@functools.cache
def own_job():
    """Of this process, and of those that it starts after the first call."""
    return Job(_THIS_PROCESS)
