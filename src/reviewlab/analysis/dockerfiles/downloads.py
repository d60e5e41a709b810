"""What a Dockerfile downloads, whether it checks it, and whether it runs it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from reviewlab.analysis.dockerfiles.stages import Instruction, Stage
from reviewlab.analysis.shell import Command, split_commands
from reviewlab.core.patterns import Pattern
from reviewlab.core.records import record

_URL = Pattern(r"(?i)(https?|ftp)://\S+")
_LOCAL = Pattern(r"\w+://(localhost|127\.|0\.0\.0\.0|\[::1\])")
_INTERPRETER = Pattern(r"(ba|da|a|z|k)?sh|source|\.|eval|python[\d.]*|node|ruby|perl|php|pwsh|iex")
_INSTALLS = Pattern(
    r"(dpkg|rpm) -\w*[iU]|(apt|apt-get|yum|dnf) .*install|java .*-jar|install (?!.*-m ?0?[46])"
    r"|chmod (-\S+ )*(\S*[+=]r?w?x|0?[57]\d\d )"
)
_UNPACKS = ("tar", "unzip", "bsdtar")
_VERIFIES = Pattern(
    r"(sha\d*|b2|md5|ck)sum|(gpg2?|openssl|cosign|minisign|signify|gh|slsa-verifier) .*(verify|dgst|sha\d|-V)|gpgv"
    r"|rpm(keys)? (-K|--checksig)|.*hash_file\("
)
_PINNED = Pattern(r"github(usercontent)?\.com/.*/[0-9a-f]{40}/")
_SIGNATURE = Pattern(r"(?i)(\.(asc|sig|minisig|pem|gpg|sha\d*(sum)?|md5)|(sums?|checksums?)\d*(\.txt)?)$")
_INSECURE = Pattern(r"--insecure|--no-check-certificate")


@record
class Download:
    """A download. `file` is the name under which it is kept, and is empty if it goes down a pipe."""

    url: str
    line: int
    file: str = ""
    is_insecure: bool = False  # over plain HTTP, or with the certificate unchecked
    is_verified: bool = False  # before it is run
    run_line: int | None = None  # where it is run, or else made executable
    has_run: bool = False

    @property
    def site(self) -> str:
        """The host, with the account on a host that many share."""
        return "/".join(self.key.split("/")[: 1 + ("github" in self.url)])

    @property
    def key(self) -> str:
        """The address, less what a new version changes."""
        address = self.url.partition("://")[2] or self.url
        return re.sub(r"(v?(\$\{[^}]*\}|\$\w+|[0-9a-f]{40}|\d+|latest|lts)[._x-]*)+", "*", address)


def find_downloads(stages: list[Stage]) -> list[Download]:
    # A later stage may copy a file, so one is followed by its name to the end.
    kept: dict[str, list[Download]] = defaultdict(list)
    unchecked: list[Download] = []
    downloads = []
    for instruction in (one for stage in stages for one in stage.instructions):
        unpacked: list[Download] = []
        for download, command, line in _list_steps(instruction):
            if download and not (_LOCAL.match(download.url) or _SIGNATURE.search(download.url)):
                download.is_verified |= bool(_PINNED.search(download.url)) and not download.is_insecure
                downloads.append(download)
                unchecked.append(download)
                kept[download.file].append(download)
                unpacked += [download] if command and command.piped_to and command.piped_to.program in _UNPACKS else []
            elif command and _VERIFIES.match(" ".join([command.program, *command.words[1:]])):
                # The sums are often in a file of their own, so any check counts for all that has not yet run.
                for one in unchecked:
                    one.is_verified |= not one.has_run
                unchecked = []
            elif command and command.program in _UNPACKS:
                unpacked += (one for word in command.words for one in kept.get(_name(word) or "-", ())[-1:])
            elif command:
                _follow(command, line, kept)
                # What an archive holds is not known, but a build or a script in the same step is surely from it.
                if unpacked and re.match(
                    r"(make|cmake|\./\S+|(ba)?sh \S*(install|setup)\S*)( |$)", " ".join(command.words)
                ):
                    unpacked[-1].run_line, unpacked[-1].has_run = line, True
                    unpacked = []
    return downloads


def _follow(command: Command, line: int, kept: dict[str, list[Download]]) -> None:
    """Notes what a command does with the files."""
    names = [posixpath.basename(word) for word in command.words]
    if command.program in ("mv", "cp") and len(names) > 2 and names[-1] and names[-2] != names[-1]:
        kept[names[-1]] = kept[names[-2]]
        return
    is_installed = _INSTALLS.match(" ".join([command.program, *command.words[1:]]))
    operands = [name for name, word in zip(names[1:], command.words[1:], strict=True) if not word.startswith("-")]
    used = operands if is_installed else operands[:1] if _INTERPRETER.fullmatch(command.program) else names[:1]
    for download in (one for name in used if name for one in kept.get(name, ())[-1:]):
        if not download.has_run:
            download.run_line, download.has_run = line, command.program not in ("chmod", "install")


def _list_steps(instruction: Instruction) -> Iterator[tuple[Download | None, Command | None, int]]:
    """The downloads and the other commands of an instruction, each with its line."""
    if instruction.keyword == "ADD":
        *sources, target = instruction.script.replace("\\\n", " ").split() or [""]
        for url in (source for source in sources if _URL.match(source) and not re.search(r"\.git(#|$)", source)):
            is_folder = target.endswith(("/", ".")) or target in ("/tmp", "/usr/bin", "/usr/local/bin")
            download = Download(url, instruction.line, _name(url if is_folder else target), url.startswith("http:"))
            download.is_verified = "--checksum" in instruction.flags
            download.run_line = instruction.line if re.search(r"--chmod=(0?[57]|\S*x)", instruction.flags) else None
            yield download, None, instruction.line
    elif instruction.keyword in ("RUN", "CMD", "ENTRYPOINT"):
        yield from _read_script(instruction.script, instruction.line)


def _read_script(script: str, line: int) -> Iterator[tuple[Download | None, Command | None, int]]:
    offset = 0
    for command in sorted(split_commands(script), key=lambda command: command.offset):
        line, offset = line + script.count("\n", offset, command.offset), command.offset
        if command.program in ("sh", "bash") and (inner := command.option("-c")):
            yield from _read_script(inner, line)
        else:
            yield _read_download(command, line), command, line


def _read_download(command: Command, line: int) -> Download | None:
    if command.program not in ("curl", "wget"):
        return None
    is_curl = command.program == "curl"
    target = command.option(*(("-o", "--output") if is_curl else ("-O", "--output-document")))
    operands = [word for word in command.words[1:] if word != target]
    unknown = (word for word in operands if re.match(r"\$|[\w-]+(\.[\w-]+)+(/|$)", word))
    if not (url := next(filter(_URL.match, operands), None) or next(unknown, None)):
        return None
    flags = "".join(word[1:] for word in operands if re.fullmatch(r"-[a-zA-Z#]+-?", word))
    is_insecure = url.startswith(("http:", "ftp:")) or any(map(_INSECURE.match, operands)) or (is_curl and "k" in flags)
    is_named = ("O" in flags or "--remote-name" in operands) if is_curl else "O-" not in flags
    file = command.output or target or (url if is_named else "-")
    download = Download(url, line, "" if file in ("-", "/dev/stdout") else _name(file), is_insecure)
    if not download.file and _is_fed_to_an_interpreter(command):
        download.run_line, download.has_run = line, True
    return download


def _is_fed_to_an_interpreter(command: Command) -> bool:
    while command.piped_to and command.piped_to.program in ("tee", "sed", "tac", "cat", "gunzip"):
        command = command.piped_to
    if not (reader := command.piped_to or command.inside) or not _INTERPRETER.fullmatch(reader.program):
        return False
    # With a program of its own, as in `python -m json.tool`, an interpreter takes the download as data.
    options = [*reader.words[1:], "-"]
    end = next(at for at, word in enumerate(options) if word in ("-", "--", "-s"))
    return all(word.startswith("-") for word in options[:end])


def _name(path: str) -> str:
    return posixpath.basename(path.partition("?")[0])
