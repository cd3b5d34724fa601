"""Files that hold one message in another form than its plain bytes."""

import codecs

from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import JpnbError

OLE_MARK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Apple Mail writes the message's size, the message, and then a property list.
_EMLX_SIZE = lazy_pattern(rb"(\d{1,12}) *\r?\n(?=[!-9;-~]+:|From )")
_EMLX_FLAGS = lazy_pattern(rb"<key>flags</key>\s*<integer>(\d{1,20})</integer>")
_EMLX_DELETED = 0x2
_COMPRESSED = lazy_pattern(rb"\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|PK\x03\x04")


def message_in(data: bytes) -> bytes:
    """Return the message in an .emlx, .msg or UTF-16 file, or raise `JpnbError`.

    Any other bytes are the message already.
    """
    if data.startswith(OLE_MARK):
        from jpnb.mail.outlook import msg_to_mime

        return msg_to_mime(data)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    if _COMPRESSED.match(data):
        raise JpnbError("The message is compressed. Unpack it, or read it with read_corpus.")
    return _emlx_halves(data)[0] if looks_like_emlx(data) else data


def looks_like_emlx(head: bytes) -> bool:
    return _EMLX_SIZE.match(head) is not None


def is_deleted_emlx(data: bytes) -> bool:
    flags = _EMLX_FLAGS.search(_emlx_halves(data)[1]) if looks_like_emlx(data) else None
    return bool(flags and int(flags[1]) & _EMLX_DELETED)


def _emlx_halves(data: bytes) -> tuple[bytes, bytes]:
    size = _EMLX_SIZE.match(data)
    assert size
    end = size.end() + int(size[1])
    # The size is wrong once the line ends have been converted.
    if data[end:].strip() and not data[end:].lstrip().startswith(b"<?xml"):
        end = data.rfind(b"<?xml") if data.rstrip().endswith(b"</plist>") else len(data)
    return data[size.end() : end], data[end:]
