"""DataFrames and Parquet files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from caresnb.data.own.sheet import Sheet, check_shape, check_unpacked
from caresnb.errors import CaresnbError


def read_frame(source: str, frame: pd.DataFrame) -> Sheet:
    """The cells of a DataFrame. An index with a name counts as a column."""
    check_shape(source, *frame.shape)
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [frame.index.get_level_values(name).to_series() for name in levels]
    columns += [frame.iloc[:, number] for number in range(frame.shape[1])]
    names = [name[-1] if isinstance(name, tuple) else name for name in frame.columns]
    sheet = Sheet(source, [str(name) for name in [*levels, *names]])
    rows = zip(*map(_cells, columns), strict=True)
    for number, (label, cells) in enumerate(zip(frame.index, rows, strict=False), 1):
        sheet.add(f"row {number} (index {label})", list(cells))
    return sheet


def read_parquet(path: Path) -> Sheet:
    """The cells of a Parquet file, whose size is checked before it is unpacked."""
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            check_shape(path.name, file.metadata.num_rows, len(file.schema_arrow))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked(path.name, sum(group.total_byte_size for group in groups))
            # As floats, long ids beside a missing one would lose their last digits.
            frame = file.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError, ValueError, TypeError) as error:
        raise CaresnbError(
            f"{path.name} is not a readable Parquet file ({error}): export it again."
        ) from None
    return read_frame(path.name, frame)


def _cells(column: pd.Series) -> list[Any]:
    # tolist would widen a 32-bit 0.1 to 0.10000000149.
    narrow = str(column.dtype).lower() in ("float32", "float[pyarrow]")
    values = column.to_numpy("float32", na_value=np.nan) if narrow else column.tolist()
    return [
        None if missing else list(value) if isinstance(value, np.ndarray | tuple) else value
        for value, missing in zip(values, column.isna().tolist(), strict=True)
    ]
