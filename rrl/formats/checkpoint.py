"""A checkpoint: nested lists and dictionaries with numpy arrays in them, as one zip file.

`data.json` holds the structure, with `{"$array": N}` for the array in `N.npy`. Nothing is pickled.
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rrl.errors import RRLError
from rrl.formats.records import plain

MAX_BYTES = 8 * 2**30


def as_stored(value: Any) -> Any:
    """Return plain data as a checkpoint would give it back."""
    return json.loads(json.dumps(plain(value)))


def checkpoint_bytes(data: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def stored(value: np.ndarray[Any, Any] | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            number = len(archive.filelist)
            with archive.open(f"{number}.npy", "w") as file:
                np.save(file, value, allow_pickle=False)
            return {"$array": number}

        archive.writestr("data.json", json.dumps(plain(data, stored)))
    return buffer.getvalue()


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Return what was written, with lists in place of tuples. The zip's checksums expose damage."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > MAX_BYTES:
                raise RRLError(f"{path}: unpacks to more than the limit of {MAX_BYTES >> 30} GB")

            def loaded(entry: dict[str, Any]) -> Any:
                if "$array" not in entry:
                    return entry
                return np.load(
                    io.BytesIO(archive.read(f"{entry['$array']}.npy")), allow_pickle=False
                )

            return dict(json.loads(archive.read("data.json"), object_hook=loaded))
    except FileNotFoundError as error:
        raise RRLError(f"{path}: there is no checkpoint to continue from") from error
    except PermissionError as error:
        raise RRLError(f"{path}: {error.strerror}") from error
    except RRLError:
        raise
    except Exception as error:  # zipfile, its codecs and numpy each raise their own
        raise RRLError(f"{path}: the checkpoint is damaged ({error})") from error
