"""The file that stores the calibration."""

import json
from collections.abc import Mapping
from pathlib import Path

from reviewlab.core.errors import FormatVersionError, ReviewlabError, check_format_version
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import data_folder

VERSION = 1
ALL_RULES = "*"

# The right findings and all findings, by reviewer and then by rule.
Calibration = Mapping[str, Mapping[str, tuple[int, int]]]


def calibration_path() -> Path:
    return data_folder() / "calibration.json"


def load_calibration() -> Calibration:
    """Reads the saved calibration, which is empty if none was saved."""
    path = calibration_path()
    try:
        record = json.loads(path.read_bytes())
        check_format_version(record["version"], VERSION, path, "Upgrade reviewlab, or delete the file.")
        return {
            name: {rule: _check_counts(*pair) for rule, pair in rules.items()}
            for name, rules in record["reviewers"].items()
        }
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        remedy = "Delete it, or replace it with `reviewlab bench run --save-calibration`."
        raise ReviewlabError(f"the calibration in {path} cannot be read ({error})", remedy) from error


def save_calibration(measured: Calibration) -> Path:
    """Replaces what was known of these reviewers, and keeps the others."""
    try:
        known = load_calibration()
    except FormatVersionError:  # unlike a damaged file, this one is worth keeping
        raise
    except ReviewlabError:
        known = {}
    record = {"version": VERSION, "reviewers": {**known, **measured}}
    write_atomically(path := calibration_path(), json.dumps(record, sort_keys=True).encode())
    return path


def _check_counts(right: object, total: object) -> tuple[int, int]:
    if not (type(right) is int and type(total) is int and 0 <= right <= total and total):
        raise ValueError("a count is impossible")
    return right, total
