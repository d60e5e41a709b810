"""What a build may know of the user's Maven settings, which can also hold passwords."""

from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, parse, tostring


def local_repository() -> Path:
    chosen = _user_settings().findtext("{*}localRepository", "").strip()
    return Path(chosen.replace("${user.home}", str(Path.home()))) if chosen else Path.home() / ".m2/repository"


def download_settings() -> bytes:
    """What the user already has is copied from there, and the rest comes through their mirrors."""
    settings = Element("settings")
    mirrors = SubElement(settings, "mirrors")
    for mirror in _user_settings().iterfind("{*}mirrors/{*}mirror"):
        url, mirrored = (mirror.findtext(f"{{*}}{tag}", "").strip() for tag in ("url", "mirrorOf"))
        if url and mirrored and "@" not in url:
            _add(mirrors, "mirror", id=f"mirror-{len(mirrors)}", url=url, mirrorOf=f"!already-here,{mirrored}")
    if (local := local_repository()).is_dir():
        profile = _add(SubElement(settings, "profiles"), "profile", id="already-here")
        for group, tag in (("repositories", "repository"), ("pluginRepositories", "pluginRepository")):
            repository = _add(SubElement(profile, group), tag, id="already-here", url=local.absolute().as_uri())
            _add(repository, "releases", checksumPolicy="ignore")
            _add(repository, "snapshots", enabled="false")
        _add(settings, "activeProfiles", activeProfile="already-here")
    return bytes(tostring(settings))


def _user_settings() -> Element:
    with suppress(OSError, ParseError):
        return parse(Path.home() / ".m2/settings.xml").getroot()
    return Element("settings")


def _add(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = text
    return element
