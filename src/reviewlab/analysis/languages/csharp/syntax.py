"""C#'s syntax and semantics."""

from collections.abc import Iterator

from reviewlab.analysis.languages.csharp import calls, declarations, expressions, patterns, statements
from reviewlab.analysis.languages.csharp.names import PRIMITIVES
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax.fragments import complete_braces
from reviewlab.analysis.syntax.language import Import, Language, Semantics
from reviewlab.analysis.syntax.lexing import C_COMMENT, QUOTED, Lexicon
from reviewlab.analysis.syntax.lowering import Source, field_text, parts, text
from reviewlab.core.patterns import Pattern

_RAW = r'\$*(?P<quotes>"{3,}+).*?(?P=quotes)'
_DIRECTIVES = b"if|elif|else|endif|define|undef|region|endregion|pragma|nullable|line|warning|error"
_LAST_HEADING = Pattern(
    r"(?m)^[ \t]*(?:public|private|protected|internal) [^=;{\n]*(?:\([^;{\n]*\)|[\w>])(?=\r?\n(?:\n{3}|\Z))"
)
_VERBATIM = r'@"(?:[^"]|"")*+"'
_HOLE = rf"""\{{(?:{QUOTED}|[^{{}}"']|\{{[^{{}}]*+\}})*+\}}"""
_INTERPOLATED = rf'(?:\$@|@\$)"(?:\{{\{{|{_HOLE}|[^"]|"")*+"|\$"(?:\{{\{{|{_HOLE}|\\.|[^"\\\n])*+"'


def _complete(text: str) -> str:
    """A hunk often ends between a declaration's heading and its brace."""
    return complete_braces(_LAST_HEADING.sub(lambda found: found[0] + " {}", text))


def _imports(root: Source) -> Iterator[Import]:
    for source in declarations.list_top_level(root, "using_directive"):
        alias = field_text(source, "name")
        yield Import(text(parts(source)[-1]), "" if alias else "*", alias, lo.line(source))


CSHARP = Language(
    name="C#",
    family="csharp",
    grammar="tree_sitter_c_sharp:language",
    builders={
        **lo.COMMON,
        **expressions.BUILDERS,
        **calls.BUILDERS,
        **patterns.BUILDERS,
        **statements.BUILDERS,
        **declarations.BUILDERS,
    },
    classify=declarations.classify,
    imports=_imports,
    complete=_complete,
    lexicon=Lexicon(
        comment=C_COMMENT,
        string=rf'(?:{_RAW}|{_INTERPOLATED}|{_VERBATIM}|(?!"""){QUOTED})(?:[uU]8)?',
        # Brackets need not pair up across the branches of an `#if`, and a hole may hold any code.
        escaped_sign=rb'(?m)^[ \t]*#[ \t]*if\b|\$@?"[^"\n]*\{[^}]*(?:["\'\n{]|/[/*])|@\$"',
        # The grammar reads only the first branch of an `#if`. With no directives it reads them all.
        blanked=rb"(?m)^[ \t]*#(?:[!:]|[ \t]*(?:" + _DIRECTIVES + rb")\b)[^\r\n]*",
        requires_semicolons=True,
        allows_trailing_commas=False,
    ),
    semantics=Semantics(
        library_reference=r'<Package(?:Reference|Version) Include="([^"]+)"',
        package_of=lambda _: "",  # a namespace has nothing to do with a file's folder
        imports_members=True,
        builtins=PRIMITIVES,
        implicit_this=True,
        first_class_functions=False,
        capitalises_members=True,
        files_are_scripts=True,
        overloads=True,
        static_types=True,
        truncating_division=True,
    ),
)
