"""How sure it is that a name in one file means a definition in another, judged from imports and owners alone."""

from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.symbols.modules import family, leads_above, leads_to, share_a_package
from reviewlab.analysis.syntax.language import Import
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.source import QuotedFile, Reference
from reviewlab.retrieval.terms import is_distinctive

CERTAIN, LIKELY, POSSIBLE, NO = 1.0, 0.8, 0.6, 0.0

_ITSELF = ("self", "this", "cls")


def may_use(corpus: Corpus, user: str, home: str) -> bool:
    return family(user) == family(home) and (not corpus.is_test(home) or corpus.is_test(user))


def certainty(corpus: Corpus, user: QuotedFile, reference: Reference, home: str, symbol: Symbol) -> float:
    """`reference` stands in `user`, and `symbol` is defined in the file `home`."""
    if symbol.owner:
        return _of_member(corpus, user, reference, home, symbol)
    if reference.qualifier is not None:
        return _through(corpus, user, _imports_as(user, reference.qualifier), home)
    if imports := _imports_as(user, reference.name):
        return _through(corpus, user, imports, home)
    if reference.name.islower() and not reference.is_call and not is_distinctive(reference.name):
        return POSSIBLE if user.path == home else NO  # as likely a local variable
    if user.path == home or share_a_package(user.path, home):
        return CERTAIN
    return _through(corpus, user, [imported for imported in user.outline.imports if imported.name == "*"], home)


def _of_member(corpus: Corpus, user: QuotedFile, reference: Reference, home: str, symbol: Symbol) -> float:
    qualifier, owner = reference.qualifier, symbol.owner.rpartition(".")[2]
    semantics = semantics_of(home)
    if qualifier is None and not semantics.implicit_this:
        return NO
    if qualifier is None or qualifier in (*_ITSELF, "super"):
        return _of_own_member(corpus, user, reference, home, symbol)
    if imports := _imports_as(user, qualifier):
        # In Go, what follows a package's name is never a method.
        return NO if semantics.imports_folders else _through(corpus, user, imports, home)
    if symbol.kind == "function" and not reference.is_call and not is_distinctive(symbol.name):
        return NO
    if qualifier in user.words_beside(owner) and _sees(corpus, user, home, owner):
        return CERTAIN if qualifier == owner or user.path == home else LIKELY
    if qualifier[:1].isupper() and not semantics.imports_folders:
        return NO
    is_unique = is_distinctive(symbol.name) and corpus.paths_defining(symbol.name) <= {home}
    is_named_for_it = len(qualifier) > 2 and qualifier.strip("_").lower() in owner.lower()
    is_hinted = is_named_for_it or (is_distinctive(symbol.name) and bool(user.words_beside(owner)))
    return POSSIBLE if is_unique or (is_hinted and _sees(corpus, user, home, owner)) else NO


def _of_own_member(corpus: Corpus, user: QuotedFile, reference: Reference, home: str, symbol: Symbol) -> float:
    """A member of the class in which the reference stands, of one around it, or of one that it extends."""
    if reference.qualifier is None and (imports := _imports_as(user, reference.name)):
        return _through(corpus, user, imports, home)
    if symbol.kind == "function" and not semantics_of(home).first_class_functions and not reference.is_call:
        return NO
    classes = [cls for cls in user.outline.symbols if cls.kind == "class" and cls.start <= reference.line <= cls.end]
    if user.path == home and any(cls.label == symbol.owner for cls in classes):
        return NO if reference.qualifier == "super" else CERTAIN
    owner = symbol.owner.rpartition(".")[2]
    extends_it = any(cls.name != owner and cls.name in user.words_beside(owner) for cls in classes)
    return LIKELY if extends_it and _sees(corpus, user, home, owner) else NO


def _sees(corpus: Corpus, user: QuotedFile, home: str, owner: str) -> bool:
    if user.path == home or share_a_package(user.path, home):
        return True
    return _through(corpus, user, _imports_as(user, owner) or list(user.outline.imports), home) > NO


def _imports_as(user: QuotedFile, name: str) -> list[Import]:
    return [imported for imported in user.outline.imports if name and imported.alias.rpartition(".")[2] == name]


def _through(corpus: Corpus, user: QuotedFile, imports: list[Import], home: str) -> float:
    if any(leads_to(imported, user.path, home, corpus.files) for imported in imports):
        return CERTAIN
    return LIKELY if any(leads_above(imported, user.path, home, corpus.files) for imported in imports) else NO
