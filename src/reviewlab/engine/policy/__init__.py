"""The terms of a review. They come from the base revision, so that a change cannot configure its own review."""

from reviewlab.engine.policy.config import (
    EffectiveConfig,
    add_instructions,
    load_config,
    load_exclusions,
    load_own_config,
    load_settings,
)
from reviewlab.engine.policy.custom_rules import read_own_rules

__all__ = [
    "EffectiveConfig",
    "add_instructions",
    "load_config",
    "load_exclusions",
    "load_own_config",
    "load_settings",
    "read_own_rules",
]
