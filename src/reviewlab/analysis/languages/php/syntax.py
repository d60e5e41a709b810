"""PHP's grammar and semantics."""

from reviewlab.analysis.languages.php import declarations, expressions, lexing, statements
from reviewlab.analysis.syntax import lowering as lo
from reviewlab.analysis.syntax.language import Language, Semantics

PHP = Language(
    name="PHP",
    family="php",
    grammar="tree_sitter_php:language_php",
    builders={**lo.COMMON, **expressions.BUILDERS, **statements.BUILDERS, **declarations.BUILDERS},
    classify=declarations.classify,
    imports=declarations.list_imports,
    complete=lexing.complete,
    lexicon=lexing.LEXICON,
    semantics=Semantics(
        package_of=lambda _: "",  # any file can name any class or function
        declares_variables=False,
        first_class_functions=False,
        ignores_case=True,
        files_are_scripts=True,
        constructor="__construct",
        surplus_reader="func_get_arg",
    ),
)
