"""Results as plain data."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """Arrays, tuples and mappings as lists and dicts, with numbers rounded to five decimals."""
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    return round(float(value), 5) + 0.0 if isinstance(value, float) else value


def json_bytes(data: Any) -> bytes:
    """Indented JSON. NaN is an error."""
    return json.dumps(data, indent=1, allow_nan=False).encode()
