"""The report in a log folder must not outlast its verdict, even if the run is then killed."""

import contextlib
import re
from pathlib import Path

from tourney.errors import InputError
from tourney.log.folder import REPORT
from tourney.text.writing import replacing

# How a report begins and ends, in every release.
_FRAME = re.compile(
    rb"\s*<!doctype html>.{0,250}?style-src 'unsafe-inline'; img-src data:\">\s*"
    rb'<link rel="icon" href="data:,">(?>.*?</html>)\s*',
    re.DOTALL,
)
_LARGEST = 200_000_000  # bytes
_NOTICE = b"""<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>The log has changed</title>
<style>:root { color-scheme: light dark; margin: 2em; font-family: system-ui, sans-serif; }</style>
<h1>The log has changed</h1>
<p>The report that was here may no longer hold. <code>tourney run</code> writes a new one when it
ends, and <code>tourney report .</code> in this folder writes one now.</p>
</html>
"""


def is_report(path: Path) -> bool:
    """Whether tourney wrote the file."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(_FRAME.fullmatch(file.read(_LARGEST)))
    return False


def withdraw_report(folder: Path) -> None:
    """Puts a notice in its place. To be called before a record that can take a verdict back."""
    path = folder / REPORT
    if path.is_file() and is_report(path):
        with contextlib.suppress(InputError), replacing(path) as file:
            file.write(_NOTICE)
