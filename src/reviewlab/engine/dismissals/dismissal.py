"""A finding that has been dismissed."""

from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.records import frozen
from reviewlab.core.secrets import mask_secrets


@frozen
class Dismissal:
    """A dismissed finding. `is_new`: the base lacks the dismissal. `is_committed`: a commit has it."""

    finding: Finding
    why: str
    is_new: bool
    is_committed: bool

    def as_withheld(self) -> Withheld:
        return Withheld(self.finding, mask_secrets(self.why), "dismissed", added_by_change=self.is_new)
