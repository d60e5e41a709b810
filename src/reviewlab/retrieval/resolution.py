"""Name resolution: how certain it is that a name in one file means a definition in another, from imports and owners."""

from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.symbols.modules import family_of, leads_above, leads_to, share_a_package
from reviewlab.analysis.syntax.language import Import
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference
from reviewlab.retrieval.terms import is_distinctive

CERTAIN, LIKELY, POSSIBLE, NO = 1.0, 0.8, 0.6, 0.0

_ITSELF = ("self", "this", "cls")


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
    if any(leads_to(imported, user.path, defined_in, corpus.files) for imported in imports):
        return CERTAIN
    return LIKELY if any(leads_above(imported, user.path, defined_in, corpus.files) for imported in imports) else NO
