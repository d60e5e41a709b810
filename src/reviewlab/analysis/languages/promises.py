"""What each language's awaitable values are like. A name here is an `external_name`."""

from typing import NamedTuple

from reviewlab.core.patterns import Pattern


class Promises(NamedTuple):
    """A language's promises or coroutines."""

    noun: str
    is_lazy: bool  # its code runs only once it is awaited, and returning one does not await it
    members: Pattern  # what it has itself
    producers: Pattern  # library functions that return one
    consumers: Pattern  # library functions that have no use for one
    senders: tuple[str, ...]  # web frameworks' functions and methods that turn their argument into JSON
    declared_type: str = ""  # a plain function with this result returns one
    predicate_takers: tuple[str, ...] = ()  # methods of arrays that test what a callback returns
    visitor: str = ""  # the method of arrays that drops what a callback returns


PROMISES = {
    "python": Promises(
        noun="coroutine",
        is_lazy=True,
        members=Pattern(r"close|send|throw|cr_\w+|__\w+__"),
        producers=Pattern(
            r"asyncio\.(sleep|wait|wait_for|to_thread|open_connection|create_subprocess_(exec|shell))"
            r"|asyncio\.(Queue\.(get|put|join)|Event\.wait|(Lock|Semaphore)\.acquire)|(anyio|trio)\.sleep"
        ),
        consumers=Pattern(r"len|int|float|bool|list|tuple|set|dict|sorted|sum|enumerate|any|all|json\.(dumps|loads)"),
        senders=("jsonify", "JSONResponse", "JsonResponse"),
    ),
    "javascript": Promises(
        noun="promise",
        is_lazy=False,
        members=Pattern(r"then|catch|finally|constructor"),
        producers=Pattern(
            r"fetch|fetch\(\)\.(json|text)|Promise\.(all|allSettled|any|race)"
            r"|fs[./]promises\.(readFile|readdir|stat|lstat|access|writeFile|mkdir|rm|unlink|rename)"
        ),
        consumers=Pattern(r"JSON\.(parse|stringify)|Object\.(keys|values|entries)|Number|Boolean|parseInt|parseFloat"),
        senders=("json",),
        declared_type="Promise",
        predicate_takers=("filter", "some", "every", "find", "findIndex", "findLast", "findLastIndex"),
        visitor="forEach",
    ),
}
