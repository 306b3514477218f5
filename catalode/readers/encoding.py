"""From a text file's bytes to its text, for every reader."""

import codecs
import re
from collections import Counter

from catalode.errors import CatalodeError

ENCODINGS = ("utf-8", "utf-16", "cp1252", "gb18030")
_SYMBOL = re.compile(rb"[\x80-\xff]+.?")
_SAMPLE_BYTES, _SAMPLE_SYMBOLS = 1 << 20, 8


def detect_encoding(content: bytes) -> str:
    """Which of `ENCODINGS` chardet takes the content to be in."""
    if content.isascii():
        return "utf-8"
    import chardet

    found = chardet.detect(_sample(content), include_encodings=ENCODINGS)["encoding"]
    return encoding_named(found or "utf-8").removesuffix("-sig")


def _sample(content: bytes) -> bytes:
    """The commonest symbols. The rest of a table is ASCII, which reads as English and Western."""
    first = next(_SYMBOL.finditer(content)).start()
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content[:_SAMPLE_BYTES]
    end = content.find(b"\n", first + _SAMPLE_BYTES) + 1 or len(content)
    symbols = Counter(_SYMBOL.findall(content, first, end))
    return b" ".join(symbol for symbol, _ in symbols.most_common(_SAMPLE_SYMBOLS))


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
