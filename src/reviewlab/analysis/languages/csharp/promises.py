"""C#'s tasks."""

from reviewlab.analysis.languages.promises import Promises
from reviewlab.core.patterns import NOTHING, Pattern

PROMISES = Promises(
    noun="task",
    is_lazy=False,
    members=Pattern(r"Result|Wait|GetAwaiter|ConfigureAwait|ContinueWith|AsTask|Is(Completed\w*|Faulted|Canceled)"),
    producers=Pattern(r"Task\.(Delay|Run|When(All|Any))"),
    consumers=NOTHING,
    senders=("Ok", "Json"),
    declared_type="Task",
)
