"""Finding and masking secrets. `detection` is strict, for findings; `suspects` is generous, for masking."""

from reviewlab.core.secrets.detection import Secret, find_secrets, names_a_secret
from reviewlab.core.secrets.masking import MASK, map_texts, mask_secrets

__all__ = ["MASK", "Secret", "find_secrets", "map_texts", "mask_secrets", "names_a_secret"]
