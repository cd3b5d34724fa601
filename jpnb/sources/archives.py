"""ZIP and tar archives, read in place."""

import io
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError
from jpnb.sources.folders import Member
from jpnb.sources.locations import readable_name
from jpnb.sources.mail_stores import Parts
from jpnb.sources.streams import Expansion, Input, metered, open_input, reporting_damage, unwrap

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

ENCRYPTED_FLAG = 0x1
UTF8_FLAG = 0x800


@contextmanager
def open_zip(file: Input, data: IO[bytes]) -> Iterator["ZipFile"]:
    import zipfile

    with (
        reporting_damage(file.name, zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(data) as archive,
    ):
        for member in archive.infolist():
            if member.flag_bits & ENCRYPTED_FLAG:
                raise JpnbError(f"{file.name}: is encrypted. Unpack it, and give the folder.")
            # With these methods alone, zipfile never expands a member past its declared size.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise JpnbError(
                    f"{file.name}: uses an unusual compression. Unpack it, and give the folder."
                )
            file.expansion.add_unpacked(member.file_size)
        yield archive


@contextmanager
def zip_members(file: Input) -> Iterator[list[Member]]:
    """Give the files in the order of the same folder on disk."""
    seekable = file.stream.seekable()
    data = file.stream if seekable else io.BytesIO(file.read(limits.ARCHIVE_ALLOWANCE_BYTES))
    with open_zip(file, data) as archive:
        infos = archive.infolist()
        members = [
            _member(file, name, partial(archive.open, info))
            for name, info in zip(_zip_names(infos), infos, strict=True)
            if not name.endswith(("/", "\\"))
        ]
        yield sorted(members, key=lambda member: member.parts)


def _zip_names(infos: list["ZipInfo"]) -> list[str]:
    # Windows and Macs do not say how names are encoded. One name is too short to tell by.
    unmarked = [info.orig_filename for info in infos if not info.flag_bits & UTF8_FLAG]
    joined = b"\n".join(name.replace("\n", " ").encode("cp437") for name in unmarked)
    decoded = dict(zip(unmarked, decode(joined).split("\n"), strict=False))
    return [decoded.get(info.orig_filename, info.filename) for info in infos]


def tar_members(file: Input) -> Iterator[Member]:
    """Yield the files in stored order, from the start. Each can be opened until the next comes."""
    import tarfile

    if file.path is None:
        raise JpnbError(f"{file.name}: a tar archive cannot be read from a pipe. Give its path.")
    contents = Expansion(file.name, file.expansion.packed)
    with (
        open_input(file.path) as again,
        reporting_damage(file.name, tarfile.TarError),
        tarfile.open(fileobj=again.stream, mode="r|", encoding="utf-8") as archive,
    ):
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            if info.isfile():
                # A sparse member expands without any compression.
                contents.add_unpacked(info.size)
                yield _member(file, readable_name(info.name), partial(archive.extractfile, info))
            elif not info.isdir():
                yield _member(file, readable_name(info.name), None)
        # tarfile takes a damaged or missing header for the end, which is nothing but padding.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise tarfile.ReadError("its end is missing")
        while rest := again.stream.read(tarfile.RECORDSIZE):
            if any(rest):
                raise tarfile.ReadError("a header is unreadable")


def _member(file: Input, name: str, open_stream: Callable[[], object] | None) -> Member:
    path = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts: Parts = tuple(part for part in path.split("/") if part not in ("", ".", "..")) or (".",)
    full_name = "/".join((file.name, *parts))

    @contextmanager
    def open_member() -> Iterator[Input]:
        assert open_stream
        yield unwrap(full_name, metered(open_stream()), file.expansion)

    return Member(parts, open_member if open_stream else None)
