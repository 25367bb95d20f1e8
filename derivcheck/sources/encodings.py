"""Says how a file's bytes spell its text: `encoding_of("2×x".encode("latin-1"))` is `cp1252`."""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

# Latin-1's `×y` is also one Chinese character, and that guess would take a factor out of a formula.
# So GBK is offered only for bytes that hold two Chinese characters in a row, or one of its own signs.
_CHINESE = re.compile(rb"[\x81-\xfe]{4}|[\xa1-\xa6][\xa1-\xfe]")


def encoding_of(content: bytes) -> str:
    """Decoding with it keeps a byte order mark, and raises UnicodeDecodeError if the file is damaged."""
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "utf_16_le" if content.startswith(BOM_UTF16_LE) else "utf_16_be"
    if content.count(0) > len(content) // 8:
        candidates = ["utf_16_le", "utf_16_be"]
    elif _is_mostly_utf8(content):
        return "utf_8"
    else:
        candidates = ["cp1252", "gb18030"] if _CHINESE.search(content) else ["cp1252"]
    from charset_normalizer import from_bytes

    # Formulas look like noise to it, so it is told to reject none for that.
    best = from_bytes(content, cp_isolation=candidates, threshold=1, preemptive_behaviour=False).best()
    return best.encoding if best else "utf_8"


def _is_mostly_utf8(content: bytes) -> bool:
    """One stray byte must not turn all the other signs into another alphabet."""
    kept = content.decode(errors="ignore")
    strays = len(content) - len(kept.encode())
    return strays <= len(kept) - len(kept.encode("ascii", "ignore"))
