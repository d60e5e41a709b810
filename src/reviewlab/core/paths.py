"""What a path's name says about a file."""

from reviewlab.core.patterns import Pattern

_SUFFIXES = {
    "Ada": "adb ads", "Apex": "apex trigger", "AppleScript": "applescript", "assembly": "asm s nasm", "Astro": "astro",
    "AWK": "awk", "batch": "bat cmd", "C": "c h", "C#": "cs csx cshtml razor aspx",
    "C++": "cc cpp cxx c++ hh hpp hxx inl ipp tpp cppm ixx ino", "Clojure": "clj cljs cljc", "COBOL": "cob cbl",
    "CoffeeScript": "coffee", "ColdFusion": "cfm cfc", "Crystal": "cr", "CUDA": "cu cuh", "Cython": "pyx pxd pxi",
    "D": "d", "Dart": "dart", "Elixir": "ex exs eex heex", "Elm": "elm", "Erlang": "erl hrl", "F#": "fs fsi fsx",
    "Fortran": "f for f77 f90 f95 f03 f08", "GDScript": "gd", "Gleam": "gleam", "Go": "go", "Groovy": "groovy",
    "Hack": "hack", "Haskell": "hs lhs", "Haxe": "hx", "Java": "java", "JavaScript": "js jsx mjs cjs",
    "JSP": "jsp jspx", "Julia": "jl", "Jupyter": "ipynb", "Kotlin": "kt kts", "Lean": "lean",
    "Lisp": "lisp el scm rkt", "Lua": "lua luau", "Mojo": "mojo", "Move": "move", "Nim": "nim",
    "Objective-C or MATLAB": "m mm", "OCaml": "ml mli", "Odin": "odin", "Pascal": "pas dpr", "Perl": "pl pm",
    "PHP": "php phtml", "PowerShell": "ps1 psm1", "PureScript": "purs", "Python": "py pyi pyw", "QML": "qml", "R": "r",
    "Raku": "raku", "Rego": "rego", "ReScript": "res", "Ruby": "rb rake erb", "Rust": "rs", "SAS": "sas",
    "Scala": "scala sc", "shader": "glsl hlsl wgsl metal vert frag", "shell": "sh bash zsh ksh csh fish bats nu",
    "Solidity": "sol", "SQL": "sql", "Svelte": "svelte", "Swift": "swift", "Tcl": "tcl",
    "TypeScript": "ts tsx mts cts", "Vala": "vala", "Verilog": "v sv svh", "VHDL": "vhdl", "Vim script": "vim",
    "Visual Basic": "vb vbs bas", "Vue": "vue", "Vyper": "vy", "Zig": "zig",
}  # fmt: skip
_LANGUAGES = {ending: language for language, endings in _SUFFIXES.items() for ending in endings.split()}
_CONFIGURATION_AS_CODE = (".gradle", ".gradle.kts", ".tf")
_PROSE_SUFFIXES = frozenset({"md", "mdx", "markdown", "rst", "txt", "adoc"})
_LOCK_FILES = frozenset({
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "deno.lock", "poetry.lock",
    "uv.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock", "Cargo.lock", "go.sum", "go.work.sum",
    "Gemfile.lock", "composer.lock", "gradle.lockfile", "packages.lock.json", "flake.lock", "mix.lock",
    "pubspec.lock", "Podfile.lock",
})  # fmt: skip
_TEST_FOLDER = Pattern(
    r"(^|/)(tests?|__tests__|testdata|[\w.]+\.([A-Z]\w*)?Tests?|"
    r"(tests?[_-])?e2e|cypress|src/(it|[\w-]*[tT]est\w*)(?=/(java|kotlin|resources)/))/"
)
_TEST_NAME = Pattern(
    r"(^|/)(test_[^/]*|tests?|conftest)\.py$|_tests?\.\w+$|\.(test|spec)\.\w+$"
    r"|[a-z0-9](Tests?|TestCase|IT)\.(java|kt|cs|php)$"
)
# What Maven and Gradle ship, and files whose path a web framework serves as a URL.
_SHIPPED = Pattern(
    r"(^|/)(src/(main|\w+Main)/(java|kotlin|scala|groovy|resources|webapp)/|pages/api/(?!.*(__tests__|\.(test|spec)\.)).*\.[jt]s$"
    r"|app/(?!.*__tests__)(.*/)?(route|page|layout)\.[jt]sx?$|routes/(.*/)?\+(server|page|layout)(\.server)?\.\w+$)"
)


def suffix(path: str) -> str:
    """The ending in lower case, without its dot; empty where there is none. `.blade.php` is `blade`, and no PHP."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return "blade" if path.endswith(".blade.php") else ending.lower() if dot else ""


def language_name(path: str) -> str:
    """The programming language that the suffix stands for; empty for docs, data and configuration."""
    return "" if path.endswith(_CONFIGURATION_AS_CODE) else _LANGUAGES.get(suffix(path), "")


def is_source(path: str) -> bool:
    return suffix(path) in _LANGUAGES or path.endswith(_CONFIGURATION_AS_CODE)


def is_prose(path: str) -> bool:
    return suffix(path) in _PROSE_SUFFIXES


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in _LOCK_FILES


def find_test_folder(path: str) -> str:
    """The path up to the end of the first folder that is named for tests; empty where there is none."""
    return path[: found.end()] if (found := _TEST_FOLDER.search(path)) else ""


def is_test(path: str) -> bool:
    """Whether the path suggests a test. Where the text is at hand, `TestCode` knows better."""
    folder = find_test_folder(path)
    if (shipped := _SHIPPED.search(path)) and not 0 < len(folder) <= shipped.start() + 1:
        return False
    return bool(folder or _TEST_NAME.search(path))


def count_shared_folders(one: str, other: str) -> int:
    """How many leading folders two paths share."""
    shared = 0
    for ours, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared
