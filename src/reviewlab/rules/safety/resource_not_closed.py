"""The rule `resource-not-closed`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote, quote_start

if TYPE_CHECKING:
    from reviewlab.analysis.leaks import Leak


def check(context: FileContext) -> Iterator[Hit]:
    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        from reviewlab.analysis.leaks import find_leaks

        for leak in find_leaks(function, version.document.language):
            # What a module or a field holds lives as long as they do.
            if function.name or leak.function is not function:
                yield _describe(leak, version, context)

    return context.find_new(find)


def _describe(leak: "Leak", version: ParsedFile, context: FileContext) -> Hit:
    exemption = find_exemption(EXEMPTIONS, leak) or find_exemption([_DRAINED], (leak, version))
    if not leak.exit:
        return Hit.at(version, leak.acquisition, f"{quote(leak.name)} is opened and never closed", exemption=exemption)
    state = "locked" if leak.is_lock else "open"
    if version.side == "new" and leak.exit.line in context.file.added:
        place, evidence = leak.exit, cite(version, leak.acquisition, f"it is {state} from here")
    else:
        place, evidence = leak.acquisition, cite(version, leak.exit, f"it is still {state} here")
    hit = Hit.at(
        version,
        place,
        f"{quote_start(leak.exit)} leaves {quote(leak.name)} {state}",
        identity=leak.acquisition.key,
        evidence=(evidence,),
        exemption=exemption,
    )
    return replace(hit, cwe=667, consequence="The next attempt to take it blocks forever.") if leak.is_lock else hit


def _is_drained(candidate: tuple["Leak", ParsedFile]) -> bool:
    """Whether the handle is read to its end, with no way out before that but the one for a failure to open."""
    from reviewlab.analysis.languages.resources import resources_of

    leak, version = candidate
    resources = resources_of(version.document.language)
    drains = (call for call in leak.function.find(n.Call) if resources.drainers.fullmatch(n.dotted(call.callee)))
    reads = (call for call in drains if f"{leak.name}.{resources.handle}" in map(n.dotted, call.args))
    start, exits = leak.acquisition, list(leak.function.find(n.Jump))
    return any(
        read.enclosing(n.Block) is start.enclosing(n.Block)
        and sum(start.offset < exit_.offset and exit_.end_offset < read.offset for exit_ in exits) <= 1
        for read in reads
    )


_DRAINED: Exemption[tuple["Leak", ParsedFile]] = Exemption(
    "read-to-its-end",
    "the body is always read to its end, which releases the connection",
    _is_drained,
    new_file(
        "a.go", "package a", "func load() ([]byte, error) {", "\tresp, err := http.Get(home)",
        "\tif err != nil { return nil, err }", "\treturn io.ReadAll(resp.Body)", "}",
    ),
)  # fmt: skip
EXEMPTIONS: list[Exemption["Leak"]] = [
    Exemption(
        "process-ends",
        "the process ends with `main`, which releases what is left",
        lambda leak: leak.function.name == "main" and leak.exit,
        new_file(
            "tool.py",
            "def main(path):",
            "    log = open(path)",
            "    if not log.read(1):",
            "        return 1",
            "    log.close()",
        ),
    ),
]

RULE = FileRule(
    name="resource-not-closed",
    summary="A file, socket, connection, response or lock is acquired, and on some path never released.",
    reason="Each call leaks a handle, and what was written may never be flushed.",
    advice="Release it in a `with`, `finally`, try-with-resources or `defer`.",
    confidence=0.8,
    cwe=772,
    needs_whole_file=True,
    defers_to=("cleanup-removed",),
    check=check,
    exemptions=[*EXEMPTIONS, _DRAINED],
    bad=[
        new_file("A.java", "class A { void run() {", "Connection link = pool.getConnection();  <- minor", "}}"),
        Example({"Notes.java": """
             class Notes {
            +    String first(File file) throws IOException {
            +        BufferedReader in = new BufferedReader(new FileReader(file));  <- minor
            +        return in.readLine();
            +    }
             }
        """}),
        Example({"notes.py": """
             def append(path, note):
                 out = open(path, "a")
            +    if not note:
            +        raise ValueError("empty note")  <- minor
                 out.write(note)
                 out.close()
        """}),
        Example({"fetch.go": """
            +package fetch
            +
            +func body(url string) ([]byte, error) {
            +    resp, err := http.Get(url)
            +    if err != nil {
            +        return nil, err
            +    }
            +    if resp.StatusCode != 200 {
            +        return nil, errStatus  <- minor
            +    }
            +    defer resp.Body.Close()
            +    return io.ReadAll(resp.Body)
            +}
        """}),
        Example({"cache.go": """
             package cache

             func (c *Cache) Put(key, value string) {
                 c.mu.Lock()
            +    if c.closed {
            +        return  <- minor
            +    }
                 c.items[key] = value
                 c.mu.Unlock()
             }
        """}),
        Example({"users.js": """
            +async function load(id) {
            +  const client = await pool.connect()
            +  const { rows } = await client.query(BY_ID, [id])
            +  if (!rows.length) return null  <- minor
            +  client.release()
            +  return rows[0]
            +}
        """}),
    ],
    near_misses=[
        new_file("A.java", "class A { void run() {", "Connection link = session.getConnection(); link.commit();", "}}"),
        Example({"Notes.java": """
             class Notes {
            +    String first(File file) throws IOException {
            +        try (BufferedReader in = new BufferedReader(new FileReader(file))) {
            +            return in.readLine();
            +        }
            +    }
             }
        """}),
        Example({"dial.py": """
            +def dial(address):
            +    link = socket.create_connection(address)
            +    if not greet(link):
            +        link.close()
            +        return None
            +    return Client(link)
        """}),
        Example({"names.go": """
            +package names
            +
            +func count(db *sql.DB) (total int, err error) {
            +    rows, err := db.Query(all)
            +    if err != nil {
            +        return 0, err
            +    }
            +    for rows.Next() {
            +        total++
            +    }
            +    return total, rows.Err()
            +}
        """}),
    ],
)  # fmt: skip
