"""Python's standard library."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import Pattern

LIBRARY = Library(
    lengths=("len",),
    sequence_type=Pattern(r"(typing\.)?([Ll]ist|[Tt]uple|Sequence|str|bytes)\b[^|]*"),
    pure_functions=Pattern(
        r"sorted|reversed|abs|round|min|max|re\.(sub|escape)|(copy\.)?deepcopy|textwrap\.(dedent|indent)"
        r"|os\.path\.(join|abspath|normpath|realpath|expanduser|dirname|basename)|dataclasses\.replace"
    ),
    pure_methods=Pattern(
        r"[lr]?strip|lower|upper|casefold|capitalize|remove(pre|suf)fix|zfill|[lr]just|splitlines|(starts|ends)with"
        r"|astimezone|expanduser|with_(suffix|name|stem)|_replace"
    ),
    error_makers=Pattern(r"([\w.]+\.)?[A-Z]\w*(Error|Exception)"),
    value_methods=("replace", "format", "join", "split", "title"),
    searches=("find", "rfind"),
    mutators=("append", "extend", "insert", "sort", "reverse"),
    resizers=("remove", "pop", "discard", "insert"),
    counter="range",
    enumerator="enumerate",
    index_error="raises `IndexError`",
    substitutes={("deepcopy", "copy"): "depth", ("fullmatch", "match"): "anchoring", ("RLock", "Lock"): "reentry"},
)
