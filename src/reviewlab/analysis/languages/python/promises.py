"""Python's awaitable values."""

from reviewlab.analysis.languages.promises import Promises
from reviewlab.core.patterns import Pattern

PROMISES = Promises(
    noun="coroutine",
    is_lazy=True,
    members=Pattern(r"close|send|throw|cr_\w+|__\w+__"),
    producers=Pattern(
        r"asyncio\.(sleep|wait|wait_for|to_thread|open_connection|create_subprocess_(exec|shell))"
        r"|asyncio\.(Queue\.(get|put|join)|Event\.wait|(Lock|Semaphore)\.acquire)|(anyio|trio)\.sleep"
    ),
    consumers=Pattern(r"len|int|float|bool|list|tuple|set|dict|sorted|sum|enumerate|any|all|json\.(dumps|loads)"),
    senders=("jsonify", "JSONResponse", "JsonResponse"),
)
