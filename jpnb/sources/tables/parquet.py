"""Parquet files, through whichever reader is installed."""

import io
from collections.abc import Iterator
from importlib.util import find_spec
from typing import IO

from jpnb import limits
from jpnb.errors import JpnbError
from jpnb.sources.streams import Input
from jpnb.sources.tables.records import Record

BATCH_ROWS = 256


def looks_like_parquet(file: Input) -> bool:
    return file.head.startswith(b"PAR1") and b"\0" in file.head


def parquet_records(file: Input) -> Iterator[Record]:
    if not (find_spec("pyarrow") or find_spec("polars")):
        raise JpnbError(f"{file.name}: Parquet needs a reader. Run: pip install pyarrow")
    seekable = file.stream.seekable()
    data = file.stream if seekable else io.BytesIO(file.read(limits.ARCHIVE_ALLOWANCE_BYTES))
    try:
        for record in _arrow_records(data) if find_spec("pyarrow") else _polars_records(data):
            # A repeated text is stored once, so a small file can hold a great deal.
            file.expansion.add_unpacked(sum(len(v) for v in record.values() if isinstance(v, str)))
            yield record
    except JpnbError:
        raise
    except Exception as error:  # Each reader has errors of its own.
        raise JpnbError(
            f"{file.name}: is damaged or is not Parquet. Save or download it again."
        ) from error


def _arrow_records(data: IO[bytes]) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    for batch in ParquetFile(data).iter_batches(BATCH_ROWS, use_threads=False):
        yield from batch.to_pylist()


def _polars_records(data: IO[bytes]) -> Iterator[Record]:
    import polars

    return polars.read_parquet(data.read()).iter_rows(named=True, buffer_size=BATCH_ROWS)
