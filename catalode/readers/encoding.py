"""From a text file's bytes to its text, for every reader."""

import codecs

from catalode.errors import CatalodeError

ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]


def detect_encoding(name: str, content: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=1)
    if not readings:
        raise CatalodeError(
            f"{name} is not text in UTF-8, UTF-16, Windows-1252 or GB18030. "
            "Name its encoding with --encoding, or save it as UTF-8."
        )
    found = {reading.encoding for reading in readings}
    return encoding_named("utf_8" if "utf_8" in found else readings[0].encoding)


def encoding_named(name: str) -> str:
    """Python's own name for an encoding that the user gives."""
    try:
        b" ".decode(name, "ignore")
        return codecs.lookup(name).name
    except (LookupError, ValueError) as error:
        raise CatalodeError(
            f'There is no encoding "{name}". Give one such as utf-8, cp1250, gbk or shift_jis.'
        ) from error


def decode(name: str, content: bytes, encoding: str) -> str:
    """The text, with no byte-order mark."""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise CatalodeError(
            f"{name}, line {line} is not text in {encoding}. Give another --encoding, or save "
            "the file as UTF-8."
        ) from error
