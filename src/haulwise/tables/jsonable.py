"""Results as plain JSON values."""

import json
from typing import Any

from pydantic_core import to_json


def jsonable(value: Any) -> Any:
    """Arrays become lists, dates become text, and NaN becomes None."""
    return json.loads(to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist()))
