"""The former home of `FileContext`."""

from reviewlab.analysis.compare.comparison import Memo
from reviewlab.rules.rule import FileContext

__all__ = ["FileContext", "Memo"]
