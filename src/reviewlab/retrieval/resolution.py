"""How certain it is that a name in one file means a definition in another.

These ratings come from the index's outlines. They stand in where the symbol layer has no answer, as for a receiver of
unknown type, and spare it the parsing of a file whose imports settle the matter.
"""

import posixpath

from reviewlab.analysis.languages.paths import family_of, module_of, share_a_package
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared
from reviewlab.analysis.symbols.positions import find_member
from reviewlab.analysis.symbols.scoping import load_scoping
from reviewlab.analysis.symbols.symbol import UNKNOWN
from reviewlab.analysis.symbols.symbol import Symbol as Meaning
from reviewlab.analysis.syntax.language import Import
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference
from reviewlab.retrieval.terms import is_distinctive

CERTAIN, LIKELY, POSSIBLE, NO = 1.0, 0.8, 0.6, 0.0

_ITSELF = ("self", "this", "$this", "cls")


def may_use(corpus: Corpus, user: str, defined_in: str) -> bool:
    return family_of(user) == family_of(defined_in) and (not corpus.is_test(defined_in) or corpus.is_test(user))


def rate_reference(corpus: Corpus, user: QuotedFile, reference: Reference, defined_in: str, symbol: Symbol) -> float:
    """How certain it is, from 0 to 1, that `reference` in the file `user` means `symbol` in the file `defined_in`."""
    if symbol.owner:
        return _rate_member(corpus, user, reference, defined_in, symbol)
    if reference.qualifier is not None:
        return _rate_imports(corpus, user, _find_imports_as(user, reference.qualifier), defined_in)
    if imports := _find_imports_as(user, reference.name):
        return _rate_imports(corpus, user, imports, defined_in)
    if reference.name.islower() and not reference.is_call and not is_distinctive(reference.name):
        return POSSIBLE if user.path == defined_in else NO  # as likely a local variable
    if user.path == defined_in or share_a_package(user.path, defined_in):
        return CERTAIN
    wildcards = [imported for imported in user.outline.imports if imported.name == "*"]
    return _rate_imports(corpus, user, wildcards, defined_in)


def _rate_member(corpus: Corpus, user: QuotedFile, reference: Reference, defined_in: str, symbol: Symbol) -> float:
    qualifier, owner = reference.qualifier, symbol.owner.rpartition(".")[2]
    semantics = semantics_of(defined_in)
    if qualifier is None and not semantics.implicit_this:
        return NO
    if qualifier is None or qualifier in (*_ITSELF, "super"):
        return _rate_own_member(corpus, user, reference, defined_in, symbol)
    if imports := _find_imports_as(user, qualifier):
        # In Go, what follows a package's name is never a method.
        return NO if semantics.imports_folders else _rate_imports(corpus, user, imports, defined_in)
    if symbol.kind == "function" and not reference.is_call and not is_distinctive(symbol.name):
        return NO
    if qualifier in user.words_beside(owner) and _sees(corpus, user, defined_in, owner):
        return CERTAIN if qualifier == owner or user.path == defined_in else LIKELY
    if qualifier[:1].isupper() and not semantics.imports_folders:
        return NO
    is_unique = is_distinctive(symbol.name) and corpus.paths_defining(symbol.name) <= {defined_in}
    is_named_for_it = len(qualifier) > 2 and qualifier.strip("_").lower() in owner.lower()
    is_hinted = is_named_for_it or (is_distinctive(symbol.name) and bool(user.words_beside(owner)))
    return POSSIBLE if is_unique or (is_hinted and _sees(corpus, user, defined_in, owner)) else NO


def _rate_own_member(corpus: Corpus, user: QuotedFile, reference: Reference, defined_in: str, symbol: Symbol) -> float:
    """The certainty for a member of the reference's own class, of one around it, or of one that it extends."""
    if reference.qualifier is None and (imports := _find_imports_as(user, reference.name)):
        return _rate_imports(corpus, user, imports, defined_in)
    if symbol.kind == "function" and not semantics_of(defined_in).first_class_functions and not reference.is_call:
        return NO
    classes = [cls for cls in user.outline.symbols if cls.kind == "class" and cls.start <= reference.line <= cls.end]
    if user.path == defined_in and any(cls.label == symbol.owner for cls in classes):
        return NO if reference.qualifier == "super" else CERTAIN
    owner = symbol.owner.rpartition(".")[2]
    extends_it = any(cls.name != owner and cls.name in user.words_beside(owner) for cls in classes)
    return LIKELY if extends_it and _sees(corpus, user, defined_in, owner) else NO


def _sees(corpus: Corpus, user: QuotedFile, defined_in: str, owner: str) -> bool:
    if user.path == defined_in or share_a_package(user.path, defined_in):
        return True
    return _rate_imports(corpus, user, _find_imports_as(user, owner) or list(user.outline.imports), defined_in) > NO


def _find_imports_as(user: QuotedFile, name: str) -> list[Import]:
    return [imported for imported in user.outline.imports if name and imported.alias.rpartition(".")[2] == name]


def _rate_imports(corpus: Corpus, user: QuotedFile, imports: list[Import], defined_in: str) -> float:
    return max((_rate_import(corpus, user.path, imported, defined_in) for imported in imports), default=NO)


def _rate_import(corpus: Corpus, importer: str, imported: Import, defined_in: str) -> float:
    if defined_in not in corpus.files:  # the change deleted it, so no import leads there
        words = [imported.name, *imported.module.replace("/", ".").split(".")[-2:]]
        return LIKELY if posixpath.basename(module_of(defined_in)) in words else NO
    scoping, layout = load_scoping(family_of(importer)), corpus.layout
    location = layout.shared(scoping.locate, imported.module, importer)
    if location.status != "project":
        return NO
    name = location.rest[0] if location.rest else imported.name
    inner = scoping.locate_submodule(location, name, layout)
    if defined_in in (*location.paths, *(inner.paths if inner else ())):
        is_other_class = semantics_of(importer).imports_members and name != "*"
        return NO if is_other_class and posixpath.basename(module_of(defined_in)) != name else CERTAIN
    # A package's own file may pass on the names of those below it.
    packages = (module_of(path) for path in location.paths if semantics_of(path).package_file)
    return LIKELY if any(defined_in.startswith(f"{package}/") for package in packages) else NO


def rate_use(corpus: Corpus, user: QuotedFile, reference: Reference, defined_in: str, symbol: Symbol) -> float:
    """As `rate_reference`, but outside tests a call on a value is settled by its receiver's type, if that is known."""
    rating = rate_reference(corpus, user, reference, defined_in, symbol)
    is_on_a_value = reference.qualifier not in (None, *_ITSELF)
    if rating == CERTAIN or not (symbol.owner and reference.is_call and is_on_a_value) or corpus.is_test(user.path):
        return rating
    file = corpus.symbols.file(user.path)
    node = find_member(file, reference.line, user.lines[reference.line - 1], reference.name) if file else None
    if not (file and node and (found := file.resolve(node))):
        return rating
    if not isinstance(found, Declared):
        return rating if is_opaque(found) else NO
    if (found.path, found.local_name) == (defined_in, symbol.label):
        return CERTAIN
    # A call through a base class or an interface may run it. Go's types implement one without naming it.
    if not (found.owner and (own := find_owner(corpus, defined_in, symbol))):
        return rating
    if own.inherits(found.owner):
        return LIKELY
    return rating if found.owner.shape.kind == "interface" else NO


def find_owner(corpus: Corpus, path: str, symbol: Symbol) -> ClassSymbol | None:
    """The class of which a symbol of the outline is a member."""
    file = corpus.symbols.file(path) if symbol.owner else None
    found = file.lookup_dotted(symbol.owner, file.scope, "type") if file else None
    return found if isinstance(found, ClassSymbol) else None


def is_opaque(found: Meaning) -> bool:
    """Whether the symbol layer's answer leaves it open that the name is the project's, as a library's result does."""
    return found is UNKNOWN or "()" in found.external_name
