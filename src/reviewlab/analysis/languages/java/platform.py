"""Java's releases, and the ones that Maven and Gradle build for. The library's are from the JDK's `@since` tags."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages import platform as p
from reviewlab.analysis.syntax.lowering import Source, field_text, part, parts, text, words

_LIBRARY = {
    "9": "java.util.List.of java.util.Set.of java.util.Map.of,ofEntries,entry"
    " java.util.Objects.requireNonNullElse,requireNonNullElseGet,checkIndex java.util.Arrays.compare,mismatch"
    " java.util.Optional#ifPresentOrElse,or,stream java.util.stream.Stream.ofNullable"
    " java.util.stream.Stream#takeWhile,dropWhile java.util.stream.Collectors.flatMapping,filtering"
    " java.io.InputStream#readAllBytes,readNBytes,transferTo java.time.LocalDate.ofInstant"
    " java.time.Duration#toSeconds,toDaysPart,toHoursPart,toMinutesPart,toSecondsPart,toMillisPart"
    " java.util.concurrent.CompletableFuture.failedFuture,delayedExecutor"
    " java.util.concurrent.CompletableFuture#orTimeout,completeOnTimeout",
    "10": "java.util.List.copyOf java.util.Set.copyOf java.util.Map.copyOf java.io.Reader#transferTo"
    " java.util.stream.Collectors.toUnmodifiableList,toUnmodifiableSet,toUnmodifiableMap",
    "11": "java.net.http java.lang.String#strip,stripLeading,stripTrailing,isBlank,lines,repeat"
    " java.util.Optional#isEmpty java.util.function.Predicate.not java.nio.file.Files.readString,writeString"
    " java.nio.file.Path.of java.io.InputStream.nullInputStream java.io.OutputStream.nullOutputStream",
    "12": "java.lang.String#indent,transform java.util.stream.Collectors.teeing java.nio.file.Files.mismatch",
    "15": "java.lang.String#stripIndent,translateEscapes,formatted java.lang.StringBuilder#isEmpty"
    " java.lang.CharSequence#isEmpty java.lang.Math.absExact",
    "16": "java.util.stream.Stream#toList,mapMulti",
    "17": "java.util.HexFormat java.time.InstantSource",
    "18": "java.lang.Math.ceilDiv,ceilMod,divideExact java.time.Duration#isPositive",
    "19": "java.lang.Thread#threadId java.util.HashMap.newHashMap java.util.HashSet.newHashSet java.util.Locale.of",
    "21": "java.util.SequencedCollection,SequencedMap,SequencedSet java.lang.Math.clamp java.lang.StringBuilder#repeat"
    " java.lang.Thread.ofPlatform,ofVirtual,startVirtualThread"
    " java.util.List#addFirst,addLast,getFirst,getLast,removeFirst,removeLast,reversed"
    " java.util.ArrayList#addFirst,addLast,getFirst,getLast,removeFirst,removeLast,reversed"
    " java.util.concurrent.Executors.newThreadPerTaskExecutor,newVirtualThreadPerTaskExecutor",
    "24": "java.util.stream.Gatherers java.util.stream.Stream#gather",
    "25": "java.io.Reader#readAllLines,readAllAsString",
}
_SYNTAX = {
    "lambda_expression": p.Feature("A lambda", (8,)),
    "method_reference": p.Feature("A method reference", (8,)),
    "switch_rule": p.Feature("A `case` with an arrow", (14,)),
    "yield_statement": p.Feature("`yield`", (14,)),
    "record_declaration": p.Feature("A record", (16,)),
    "record_pattern": p.Feature("A record pattern", (21,)),
    "type_pattern": p.Feature("A pattern in a `case`", (21,)),
    "underscore_pattern": p.Feature("An unnamed variable", (22,)),
}
_MAVEN_SETTING = r"<(?:maven\.compiler\.)?(release|source)>\s*([^<\s]+)\s*</"
_GRADLE_SETTING = (
    r"\b(release|sourceCompatibility|JavaLanguageVersion\.of|jvmToolchain)(?:\.set)?[ =(]+"
    r"(?:JavaVersion\.VERSION_|JavaVersion\.toVersion\()?['\"]?([\w.$]+)"
)
_ANDROID = r"com\.android\.(application|library)|plugins\.android"
# Comments, and Maven's settings for other plugins, or for only some builds or source folders.
_IGNORED = (
    r"(?sm)<!--.*?(?:-->|\Z)|^[ \t]*//[^\n]*|<profiles>.*?(?:</profiles>|\Z)"
    r"|<execution>(?!\s*<id>default-compile<).*?(?:</execution>|\Z)"
    r"|<artifactId>(?!maven-compiler-plugin)[\w.-]+-plugin<.*?(?:</plugin>|\Z)"
)
_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")


def _find_minimum(path: str, _: str, read: p.Read) -> p.Minimum | None:
    """The newest release that any build file above names, as a child may raise what its parent sets."""
    written = list(p.find_manifests(path, _MANIFESTS, read))
    manifests = [(name, _blank_ignored(text)) for name, text in written]
    everything = "\n".join(text for _, text in manifests)
    # Other source folders may be built for other releases.
    if re.search(r"java-?\d+/|module-info", path):
        return None
    for _, content in written:
        is_overridden = re.search(
            _MAVEN_SETTING, content.partition("activeByDefault>true")[2].partition("</profile>")[0]
        )
        if is_overridden or re.search("enable-?[pP]review|jabel", content):
            return None
    found = []
    for manifest, content in manifests:
        for setting, value, offset in _list_settings(manifest, content, everything):
            if not (number := re.fullmatch(r"(?:1[._])?(\d{1,2})", value)):
                return None
            # `source` alone compiles against the library of whichever JDK runs the build.
            library = "promised" if setting.startswith("source") else "enforced"
            library = "unknown" if re.search(_ANDROID, everything) else library
            found.append(p.Minimum((int(number[1]),), manifest, p.count_lines(content, offset), library))
        # What a Gradle project inherits is decided by code.
        if not manifest.endswith(".xml") and not found and "plugins" in content and "subprojects" not in everything:
            return None
    return max(found, key=lambda minimum: (minimum.version, minimum.library == "enforced"), default=None)


def _list_settings(manifest: str, content: str, everything: str) -> Iterator[tuple[str, str, int]]:
    if not manifest.endswith(".xml"):
        yield from ((found[1], found[2], found.start()) for found in re.finditer(_GRADLE_SETTING, content))
        return
    for found in re.finditer(_MAVEN_SETTING, content):
        name = found[2].removeprefix("${").removesuffix("}")
        values = re.findall(rf"<{re.escape(name)}>\s*([^<\s]+)", everything) if name != found[2] else []
        # Other plugins use `<source>` for a folder.
        yield from ((found[1], value, found.start()) for value in values or [found[2]] if "/" not in value)
    if "spring-boot-starter-parent" in everything:
        yield from (("release", found[1], found.start()) for found in re.finditer(r"<java\.version>([^<]+)", content))


def _blank_ignored(content: str) -> str:
    return re.sub(_IGNORED, lambda found: "\n" * found[0].count("\n"), content)


def _find_syntax(source: Source) -> p.Feature | None:
    match source.type:
        case "type_identifier" if text(source) == "var":
            return p.Feature("`var`", (10,))
        case "switch_label" if len(parts(source)) > 1:
            return p.Feature("A `case` with several labels", (14,))
        case "string_literal" if text(source).startswith('"""'):
            return p.Feature("A text block", (15,))
        case "instanceof_expression" if field_text(source, "name"):
            return p.Feature("A pattern after `instanceof`", (16,))
        case "modifiers" if "sealed" in words(source):
            return p.Feature("`sealed`", (17,))
        case "switch_label" if part(source, "null_literal"):
            return p.Feature("`case null`", (21,))
    return _SYNTAX.get(source.type)


def _name_type(name: str) -> str:
    stages = r"(?:\.(?:filter|map|flatMap|sorted|distinct|limit|skip|peek)\(\))*"
    if re.fullmatch(rf"java\.util\.(?:[\w.()]+\.stream|stream\.Stream\.(?:of|concat))\(\){stages}", name):
        return "java.util.stream.Stream"
    return re.sub(r"^(java\.lang\.String)(?:\.(?:trim|substring|replace|to(?:Lower|Upper)Case)\(\))+$", r"\1", name)


PLATFORM = p.Platform("Java", _find_minimum, _find_syntax, (22,), p.index_releases(_LIBRARY), name_type=_name_type)
