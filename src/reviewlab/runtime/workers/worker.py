"""What a local worker runs. Its first message is the function, and each later one an item."""

import sys
from collections.abc import Iterator

from reviewlab.runtime.workers.child import Send, serve
from reviewlab.runtime.workers.tasks import become_worker, perform


def _work(messages: Iterator[bytes], send: Send) -> None:
    become_worker()
    function = next(messages)
    for item in messages:
        answer = perform(function, item)
        sys.stdout.flush()
        send(answer)


if __name__ == "__main__":
    serve(_work)
