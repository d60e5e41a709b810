"""PHP's control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern


def is_quiet(read: n.Node) -> bool:
    """Whether it is under `isset`, `empty` or `??`, which give up silently at the first part that is missing."""
    while isinstance(outer := read.parent, n.Attribute | n.Index) and outer.owner is read:
        read = outer
    if outer is None or isinstance(read, n.Call):
        return False
    if isinstance(outer, n.Operation | n.Assign) and outer.op in ("??", "??="):
        return read is not outer.children[-1]
    test = outer.parent if outer.source == read.source else outer
    return test is not None and test.text[:5].lower() in ("isset", "empty", "unset")


CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(r"abort|self\.(fail|markTest(Skipped|Incomplete))"),
    halting_calls=Pattern(r"exit|dd|wp_die|wp_send_json(_error|_success)?|wp_nonce_ays"),
    catch_all=("Throwable",),
    presence_tests=Pattern(r"is_(array|string|object|int|numeric|callable|iterable|a)"),
    null_assertions=Pattern(r"assert|Assert\.(notNull|isInstanceOf)|self\.assertNotNull"),
    binders={"global_declaration": slice(None)},
    outer_declarations=("global_declaration",),
    # A subscript of null gives null, and storing through one makes an array.
    tolerates_null=lambda node: isinstance(node, n.Index) or is_quiet(node),
    is_quiet=is_quiet,
)
