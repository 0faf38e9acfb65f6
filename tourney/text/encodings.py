"""Which encoding a file is in, and which one a user means by a name."""

import codecs

# What programs wrote before Unicode. These are Windows' supersets of Latin-1 and Shift-JIS.
WESTERN = "cp1252"
JAPANESE = "cp932"

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")


def detect(data: bytes, legacy: str) -> str:
    """The form of Unicode that `data` is in, or else `legacy`.

    A few names are too little text to tell one legacy encoding from another, so the file's format
    has to say which one is usual.
    """
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, legacy),
        no_match_encoding=legacy,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"  # binary data has none, and is refused when it is read


def encoding_named(name: str) -> str:
    """Python's name for it. Raises LookupError if it is not an encoding for text files."""
    try:
        codec = codecs.lookup("cp932" if name.lower() == "windows-31j" else name).name
        b"".decode(codec), "a\n".encode(codec, "backslashreplace")
    except ValueError:
        raise LookupError(name) from None
    return JAPANESE if codec == "shift_jis" else codec
