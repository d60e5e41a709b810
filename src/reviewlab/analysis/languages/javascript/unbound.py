"""The unbound names of JavaScript and TypeScript."""

import re
from difflib import get_close_matches

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.languages.unbound import Unbound
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

_MAX_FILES = 30
_MAX_NAMES = 12
_MISSPELT = 0.8  # similarity to a name that is in scope
# The globals of browsers, workers and Node.js that do not begin with a capital.
_HOST_NAMES = """
    addEventListener alert arguments atob blur btoa caches cancelAnimationFrame cancelIdleCallback clearImmediate
    clients close confirm cookieStore createImageBitmap crossOriginIsolated crypto customElements decodeURI define
    devicePixelRatio dispatchEvent encodeURI escape event exports focus frames gc getComputedStyle getSelection global
    history importScripts indexedDB innerHeight innerWidth isFinite isSecureContext location matchMedia module open
    opener origin outerHeight outerWidth pageXOffset pageYOffset parent performance postMessage print prompt
    queueMicrotask registerProcessor registration removeEventListener reportError requestAnimationFrame
    requestIdleCallback sampleRate scheduler screen screenX screenY scroll scrollBy scrollTo scrollX scrollY self
    sessionStorage setImmediate showDirectoryPicker showOpenFilePicker showSaveFilePicker skipWaiting speechSynthesis
    stop top trustedTypes unescape visualViewport
    browser captureEvents chrome clientInformation closed credentialless currentFrame currentTime
    documentPictureInPicture external fetchLater frameElement getScreenDetails launchQueue locationbar menubar moveBy
    moveTo navigation onerror onload onmessage orientation originAgentCluster personalbar queryLocalFonts releaseEvents
    resizeBy resizeTo screenLeft screenTop scrollbars serviceWorker sharedStorage statusbar toolbar undefined
"""
_HOST = frozenset([*_HOST_NAMES.split(), "await", "async", "yield"])  # the grammar may read `await (...)` as a call
_HOST_CLASSES = (
    r"(?:HTML|SVG|DOM|CSS|IDB|RTC|XML|Web|Media|Audio|Text|File|Image|Abort|Performance|Readable|Writable)\w*"
    r"|\w*(?:Event|Observer|Stream|Array|Worker|Channel|Exception|(?:Syntax|Reference|URI|Eval|Aggregate)Error)"
    r"|Animation|Attr|Blob|Bun|Cache|Clipboard\w*|Comment|Crypto\w*|Data\w+|Deno|Document\w*|Element|EventSource"
    r"|EventTarget|FontFace|FormData|History|Iterator|Location|Lock|Navigator|Node\w*|Notification|Option|Path2D|Plugin"
    r"|Range|Report|Screen|Selection|Storage|Touch|Window|Infinity|NaN|Atomics|Temporal|WeakRef|FinalizationRegistry"
    r"|(?:Shared)?ArrayBuffer|\w*DisposableStack|(?:Suppressed|QuotaExceeded)Error|URLPattern|\w+QueuingStrategy"
    r"|(?:GPU|XR|USB|HID|MIDI|Bluetooth|Canvas|Offscreen|Speech|Payment|Push|Video|XPath|XSLT|ServiceWorker)\w*"
    r"|\w+Node|\w*Credential|Gamepad\w*|Geolocation\w*|Highlight|Keyboard|MessagePort|MimeType|Permissions|Scheduler"
    r"|Sensor|Serial|ShadowRoot|StyleSheet|SubtleCrypto|TreeWalker|VTTCue|ViewTransition|VisualViewport|WakeLock"
)
_CLASS_NAME = r"[A-Z]+[a-z]|[A-Z]{1,4}$"
_MODULE = Pattern(r"(?m)^(import|export)\b|\brequire\(|\bmodule\.exports\b")
_STRICT = Pattern(r"(?m)^(import|export)\b|use strict")
_NODE_MODULES = ("fs", "path", "os", "url", "util", "http", "https", "zlib", "assert", "stream")
_AUTO_IMPORTS = r'"(nuxt|nitropack|wxt|zx|unplugin-auto-import|unimport|meteor[\w-]*)"\s*:'
_PAGES = "html htm ejs hbs handlebars mustache pug njk liquid php twig erb jsp ftl vm tmpl tpl gohtml jinja jinja2 j2"
_GLOBAL_SETTINGS = ("json", "yml", "yaml", *_PAGES.split())


class JavaScript(Unbound):
    """A name may be the host's, ambient, put on the global object, or imported by a build tool."""

    def is_undefined(self, name: n.Name, file: FileSymbols) -> bool:
        if name.id in _HOST or not re.match(r"[A-Za-z]\w", name.id) or not _is_evaluated(name):
            return False
        if any(name.id in scope.bindings for scope in file.scope_at(name.source).chain() if scope.kind != "class"):
            return False
        verdicts: dict[str, bool] = file.project.answer((file, "unbound names"), dict, {})
        if name.id not in verdicts:
            # Each name costs a search of the project, and a file with so many lives on globals.
            verdicts[name.id] = len(verdicts) < _MAX_NAMES and _has_no_source(name.id, file)
        return verdicts[name.id]

    def may_be_global(self, name: n.Name, file: FileSymbols) -> bool:
        layout, function = file.project.layout, name.enclosing(n.Function)
        stores: list[n.Assign | n.Loop] = [*function.find(n.Assign), *function.find(n.Loop)] if function else []
        targets = (n.dotted(store.target) for store in stores if getattr(store, "op", "=") == "=")
        is_strict = file.semantics.static_types or file.enclosing_class(name) or _STRICT.search(file.document.text)
        if name.id in targets and not is_strict:
            return True  # the assignment makes it one
        visible = [bound for scope in file.scope_at(name.source).chain() for bound in scope.bindings]
        if name.id in _NODE_MODULES or get_close_matches(name.id, visible, cutoff=_MISSPELT):
            return False
        if re.match(_CLASS_NAME, name.id):
            return True  # no list has every class of every host
        paths = layout.search(name.id, suffixes_like(file.path))
        return paths is not None and not any(_declares(layout.read(path) or "", name.id) for path in paths[:_MAX_FILES])

    def escapes_checks(self, node: n.Node, file: FileSymbols) -> bool:
        if "@ts-nocheck" in file.document.text or "@ts-" in file.document.lines[max(node.line - 2, 0)]:
            return True
        if file.path.endswith((".vue", ".svelte")):
            return True  # a bundler only strips a component's types
        # To TypeScript, CommonJS's values are `any`.
        root = next((name.id for name in node.find(n.Name)), "")
        bindings = (one for scope in file.scope_at(node.source).chain() for one in scope.bindings.get(root, ()))
        statements = (one.source.parent or one.source for one in bindings if one.kind == "import")
        return root in ("exports", "module") or any("import" not in statement.type for statement in statements)


def _has_no_source(name: str, file: FileSymbols) -> bool:
    layout, code, word = file.project.layout, file.document.text, re.escape(name)
    if not _MODULE.search(code) or not layout.is_whole or file.document.error_line:
        return False
    declares = rf"typeof {word}\b|/\* *globals?\b[^*]*\b{word}\b|\bwith \(|(?:function\*?|class) {word}\b|@ts-nocheck"
    manifests = (layout.read(join(folder, "package.json")) or "" for folder in list_ancestors(file.path))
    if re.search(declares, code) or any(re.search(_AUTO_IMPORTS, manifest) for manifest in manifests):
        return False
    # Hosts have hundreds of classes, so such a name counts only if the project exports it.
    if re.match(_CLASS_NAME, name) and not _is_exported(layout, name, file.path):
        return False
    return not _may_be_supplied(layout, name, file.path)


def _declares(code: str, name: str) -> bool:
    keyword = r"\b(?:const|let|var|function|class|enum|import)"
    return re.search(rf"{keyword} (?:\* as |[\w, ]*[{{\[][^}}\]]*)?\b{re.escape(name)}\b", code) is not None


def _is_evaluated(name: n.Name) -> bool:
    outer = name.source.parent
    if name.grammar_type not in ("identifier", "shorthand_property_identifier") or not outer:
        return False
    is_tag = outer.type.startswith("jsx_") and outer.type != "jsx_expression"
    others = (node.grammar_type for node in name.ancestors() if isinstance(node, n.Other))
    return not is_tag and all(kind.startswith(("jsx_", "yield", "sequence", "computed")) for kind in others)


def _is_exported(layout: Layout, name: str, user: str) -> bool:
    """Whether a module exports a value of this name, which is too particular to be a host's class as well."""
    word = re.escape(name)
    exports = rf"\bexport (?:default )?(?:abstract )?(?:class|const|enum|function) {word}\b|module\.exports = {word}\b"
    paths = [] if re.fullmatch(_HOST_CLASSES, name) else layout.search(name, suffixes_like(user)) or []
    return any(re.search(exports, layout.read(path) or "") for path in paths[:_MAX_FILES])


def _may_be_supplied(layout: Layout, name: str, user: str) -> bool:
    """Whether some file declares it as a global, or relies on it as one."""
    paths = layout.search(name, (*suffixes_like(user), *_GLOBAL_SETTINGS))
    if paths is None:
        return True
    word = re.escape(name)
    stored = rf"\b(?:window|global|globalThis|self)(?:\.|\[['\"]){word}\b|\bdeclare (?:global|\w+ {word}\b)"
    for path in paths:
        code = layout.read(path) or ""
        if not suffixes_like(path):
            is_setting = re.search(r"eslint|jshint|biome|package\.json", path)
            if is_setting or re.search(rf"\b(?:var|let|const|function) {word}\b|{stored}", code):
                return True
            continue
        is_in_script = re.search(rf"(?m)^(?:var|let|const|function) {word}\b", code) and not _MODULE.search(code)
        if is_in_script or re.search(stored, code) or re.search(r"\.d\.ts$|\.config\.|eslintrc", path):
            return True
        # Old code that uses it, and never binds it, shows that a library supplies it.
        bare = re.findall(rf"(?<![\w$.]){word}\b([.(]?)", code) if path not in layout.changed else []
        if bare and all(bare) and re.search(rf"(?m)^[ \t]+{word}(\.\w|\(.*\);?$)", code) and not _declares(code, name):
            return True
    return False


UNBOUND = JavaScript()
