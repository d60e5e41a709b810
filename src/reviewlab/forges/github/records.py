"""Moved to `reviewlab.runtime.loose_json`."""

from reviewlab.runtime.loose_json import at, count_at, text_at

field_at, number_in, text_in = at, count_at, text_at
