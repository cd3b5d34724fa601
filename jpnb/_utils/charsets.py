"""Bytes to text, for tables and mail alike.

turbohtml supplies the detector and the WHATWG codecs, which know the vendor characters (①, 髙)
that Python's Japanese codecs lack. What is added here is that Japanese mail often lies about its
charset, and that one bad byte makes the detector rule the right charset out.
"""

import codecs
import re
from functools import lru_cache
from itertools import islice

from jpnb._utils.patterns import lazy_pattern

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Labels that mailers write and WHATWG does not know. An empty value is a label that says nothing.
_ALIASES = {
    "cp932": "shift_jis",
    "cp51932": "euc-jp",
    "eucjp": "euc-jp",
    "euc_jp": "euc-jp",
    "cp936": "gbk",
    "ks_c_5601-1987": "euc-kr",
    "ascii": "",
    "us-ascii": "",
    "iso-2022-jp": "",
}
_LABEL = lazy_pattern(r"[a-z0-9_-]{1,40}")
_JIS_ESCAPES = (b"\x1b$B", b"\x1b$@", b"\x1b(I", b"\x1b(J", b"\x1b$(")
_JIS_SHIFT = lazy_pattern(rb"(\x1b(?:\$\(?[@-Z]|\([BHIJ]|&@)|\x0e|\x0f)")
# With the high bit set, JIS kanji are EUC-JP and JIS kana are Shift_JIS. 0xFF is invalid in both.
_SET_HIGH_BIT = bytes(range(0x21)) + bytes(range(0xA1, 0xFF)) + b"\xff" * 0x81
# Without "<", no <meta charset> in the data can steer the detector.
_NON_ASCII_RUN = lazy_pattern(rb"[\x80-\xff][^\n<]{0,2000}")
_JAPANESE_IN_UTF8 = re.compile(rb"[\xe3-\xe9\xef][\x80-\xbf]{2}")
# One katakana alone proves nothing: Shift_JIS's half-width middle dot reads as one in EUC-JP.
_KANA = "[ぁ-ん]+|[ァ-ヶー]{2,}"


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text of `data`, trusting the `declared` charset unless the bytes contradict it.

    This never raises: a byte that cannot be read becomes U+FFFD, and a byte-order mark is removed.

    >>> decode("髙橋さんの件①".encode("cp932"), declared="utf-8")
    '髙橋さんの件①'
    """
    for mark, codec in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(codec, "replace").lstrip("\ufeff")
    name = _LABEL.search(declared.lower()) if declared else None
    label = _ALIASES.get(name[0], name[0]) if name else ""
    if label in ("utf-16le", "utf-16be") or (label == "utf-16" and b"\0" in data):
        little = label == "utf-16le" or (
            label == "utf-16" and data[1::2].count(0) > data[::2].count(0)
        )
        return data.decode("utf-16-le" if little else "utf-16-be", "replace")
    if b"\x1b" in data and any(escape in data for escape in _JIS_ESCAPES):
        return _decode_jis(data)
    if label.endswith("utf-7") and data.isascii():
        return data.decode("utf-7", "replace").encode(errors="replace").decode()
    return _decode_stateless(data, label)


def _decode_stateless(data: bytes, label: str) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return _decode_as(data, _best_label(data, label))
    # A few Japanese bytes can be valid UTF-8 by accident: Shift_JIS ﾃｽ reads as ý.
    if re.search("jis|euc|31j|932|gb", label) and not text.isascii() and max(text) < "\u0800":
        return _decode_as(data, _best_label(data, label))
    return text


def _decode_as(data: bytes, label: str) -> str:
    return data.decode(_codec(label) or "utf-8", "replace")


@lru_cache
def _codec(label: str) -> str | None:
    import turbohtml.detect  # noqa: F401  (registers the codecs; slow, and UTF-8 does not need it)

    try:
        return codecs.lookup(f"whatwg-{label}").name
    except LookupError:
        return None


def _best_label(data: bytes, declared: str) -> str:
    """Choose the charset in which a sample is undamaged and most like Japanese."""
    from turbohtml.detect import Detection, detect

    runs = islice(_NON_ASCII_RUN.finditer(data), 200)
    sample = b" " + b"\n".join(run[0] for run in runs)[:8000]
    if len(_JAPANESE_IN_UTF8.findall(sample)) > sample.decode(errors="replace").count("\ufffd"):
        return "utf-8"

    def merit(label: str) -> tuple[bool, int]:
        text = _decode_as(sample, label)
        errors = text.count("\ufffd")
        non_ascii = len(text) - len(text.encode("ascii", "ignore"))
        kana = sum(map(len, re.findall(_KANA, text)))
        # For a charset that it has retired, WHATWG gives a single U+FFFD.
        return errors <= 1 + non_ascii // 10 and len(text) > 1, max(kana - errors, 0)

    detected = detect(sample, Detection(tld="jp")).encoding or ""
    labels = [declared, detected.lower(), "shift_jis", "euc-jp"]
    if "big5" not in declared:  # Its commonest characters read as kana in GBK.
        labels.append("gbk")
    return max(filter(_codec, dict.fromkeys(labels)), key=merit)  # The first wins a tie.


def _decode_jis(data: bytes) -> str:
    """Read ISO-2022-JP run by run, as its strict codec refuses much that mailers send.

    They leave escapes side by side, break lines in kanji mode, shift to kana with SO and SI, and
    append footers in other charsets.
    """
    first, *rest = _JIS_SHIFT.split(data)
    texts = [_decode_stateless(first, "")]
    designated = b""
    for shift, run in zip(rest[::2], rest[1::2], strict=True):
        if shift.startswith(b"\x1b"):
            designated = shift[1:]
        if shift == b"\x0e" or designated == b"(I":
            texts.append(_decode_as(run.translate(_SET_HIGH_BIT), "shift_jis"))
        elif designated == b"$(D":
            texts.append((b"\x1b$(D" + run).decode("iso2022_jp_1", "replace"))
        elif designated.startswith(b"$"):
            texts.append(_decode_as(run.translate(_SET_HIGH_BIT), "euc-jp"))
        else:
            text = run.decode() if run.isascii() else _decode_stateless(run, "shift_jis")
            # JIS-Roman's overline stays a tilde, which is what its writers mean in a URL.
            texts.append(text.replace("\\", "¥") if designated == b"(J" else text)
    return "".join(texts)
