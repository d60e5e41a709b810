"""Node.js's releases, as MDN's compatibility data gives them."""

import re

from reviewlab.analysis.languages import platform as p
from reviewlab.analysis.syntax.lowering import Source, field_text
from reviewlab.runtime import loose_json

_LIBRARY = {
    "11.0": "#flatMap",
    "12.0": "Object.fromEntries #matchAll",
    "12.9": "Promise.allSettled",
    "14.6": "FinalizationRegistry WeakRef",
    "15.0": "AggregateError Promise.any #replaceAll",
    "16.6": "#at",
    "16.9": "Object.hasOwn",
    "16.14": "AbortSignal.timeout",
    "17.0": "structuredClone",
    "18.0": "fetch #findLast,findLastIndex",
    "18.17": "AbortSignal.any URL.canParse",
    "20.0": "#toReversed,toSorted,toSpliced,isWellFormed,toWellFormed",
    "21.0": "Map.groupBy Object.groupBy",
    "22.0": "Array.fromAsync Promise.withResolvers #isDisjointFrom,isSubsetOf,isSupersetOf,symmetricDifference",
    "23.0": "Promise.try",
    "24.0": "Error.isError RegExp.escape",
}
_SYNTAX = {
    "field_definition": p.Feature("A class field", (12, 0)),
    "optional_chain": p.Feature("`?.`", (14, 0)),
    "class_static_block": p.Feature("A `static` block", (16, 11)),
    "using_declaration": p.Feature("`using`", (24, 0)),
}
_OPERATORS = {"??": (14, 0), "??=": (15, 0), "||=": (15, 0), "&&=": (15, 0)}
# With one of these, what runs is not the code as written, or does not run on Node.js.
_TRANSFORMS = (
    r'"(?:@babel/(?:core|cli|register)|babel-[\w-]+|@swc/core|core-js|[\w-]+-(?:shim|polyfill)|webpack|rollup|vite'
    r'|esbuild|parcel|browserify|tsup|tsdown|unbuild|next|nuxt|astro|vue|svelte|react|electron|@angular/core)"\s*:'
)
_COMPILES = r'"[^"\n]*\btsc\b(?![^"\n]*(?:noEmit|[dD]eclaration))'  # which rewrites syntax, and supplies no library
_FOR_BROWSERS = r"(?:^|/)(?:public|static|assets|www|docs?|client|browser|examples?)/"


def _find_minimum(path: str, source: str, read: p.Read) -> p.Minimum | None:
    manifest, text = next(p.find_manifests(path, ("package.json",), read), ("", ""))
    wanted = loose_json.text_at(loose_json.parse(text), "engines", "node")
    if not re.search(r"\.[cm]?[jt]s$", path) or re.search(_TRANSFORMS, text):
        return None
    if re.search(_FOR_BROWSERS, path) or re.search(r"\b(?:window|document)\.", source):
        return None
    bounds = [re.match(r"\s*(?:>=|[\^~=])?\s*v?(\d{1,3})(?:\.(\d{1,3}))?", option) for option in wanted.split("||")]
    if not all(bounds):
        return None
    # A range with no minor release is taken to mean its last, which is what people install.
    oldest = min(
        (int(bound[1]), int(bound[2])) if int(bound[2] or 0) else (int(bound[1]),) for bound in bounds if bound
    )
    line = p.count_lines(text, text.find('"node"', text.find('"engines"')))
    return p.Minimum(oldest, manifest, line, is_transpiled=path.endswith("ts") or bool(re.search(_COMPILES, text)))


def _find_syntax(source: Source) -> p.Feature | None:
    if source.type in ("binary_expression", "augmented_assignment_expression"):
        since = _OPERATORS.get(operator := field_text(source, "operator"))
        return p.Feature(f"`{operator}`", since) if since else None
    return _SYNTAX.get(source.type)


PLATFORM = p.Platform("Node.js", _find_minimum, _find_syntax, (24, 0), p.index_releases(_LIBRARY))
