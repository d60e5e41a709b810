"""Who a stage's container runs as."""

import re
from collections.abc import Callable
from typing import NamedTuple

from reviewlab.analysis.dockerfiles.stages import Stage
from reviewlab.core.patterns import Pattern

_UNPRIVILEGED_IMAGE = Pattern(r"(?i)non-?root|unprivileged|rootless|chiseled|^(docker\.io/)?bitnami/")
# Docker's official images start as root, but for a few, and so do these families.
_ROOT_IMAGE = Pattern(
    r"((docker\.io/|public\.ecr\.aws/docker/)?(library/)?(?!(elasticsearch|kibana|logstash|solr|sonarqube|haproxy"
    r"|memcached|groovy|jetty|odoo|varnish)\b)[a-z][\w.-]*|gcr\.io/distroless/[\w.-]+|mcr\.microsoft\.com/dotnet/[\w-]+"
    r"|nvidia/cuda|oven/bun|ghcr\.io/astral-sh/uv)([:@].*)?"
)
# Their own entry points, or their master processes, hand the work to another user.
_SELF_DROPPING_IMAGE = Pattern(r"(.*/)?(postgres|mysql|mariadb|redis|mongo|rabbitmq)([:@].*)?|.*linuxserver/.*")
_DROPS = Pattern(
    r"\b(gosu|su-exec|setpriv|runuser|chpst|setuidgid|s6-overlay|s6-applyuidgid|chroot --userspec)\b"
    r"""|(^|[\s"\[])(su|sudo)[\s",]+(-|\w+[\s",]+-c)|--uid[= "]"""
)


class User(NamedTuple):
    """A stage's user. `is_root` is None if that is unknown, and `line` is that of the `USER`, or else of the `FROM`."""

    name: str  # empty if it is the base image's
    is_root: bool | None
    line: int
    image: str


def find_user(stage: Stage) -> User:
    first = stage.lineage[0]
    if users := stage.select("USER"):
        name = users[-1].text.strip("\\\n\"' ").partition(":")[0]
        # A variable with no default is there to name somebody else.
        return User(name, name in ("root", "0", "ContainerAdministrator"), users[-1].line, first.image)
    is_root = False if _UNPRIVILEGED_IMAGE.search(first.image) else True if _ROOT_IMAGE.fullmatch(first.image) else None
    return User("", is_root, first.line, first.image)


def find_lost_user(old: Stage, new: Stage) -> tuple[User, User] | None:
    """The user before and after, if the container did not run as root and now does."""
    before, after = find_user(old), find_user(new)
    is_same_image = re.split("[:@]", before.image)[0] == re.split("[:@]", after.image)[0]
    if after.is_root is None:
        # An image that is not known starts as root if the old file installed things in it without switching.
        first = next(iter(old.select("USER", "RUN")), None)
        is_lost = is_same_image and before.is_root is False and first is not None and first.keyword == "RUN"
    elif before.is_root is None:
        # Nobody switches to root in an image that starts as root.
        is_lost = is_same_image and after.is_root and bool(after.name)
    else:
        is_lost = after.is_root and not before.is_root
    return (before, after) if is_lost else None


def drops_privileges(stage: Stage, read_scripts: Callable[[str], list[str]]) -> bool:
    """Whether what starts as root goes on as another user. `read_scripts` gives the project's files of a name."""
    starts = stage.select("ENTRYPOINT", "CMD")
    if _SELF_DROPPING_IMAGE.fullmatch(stage.lineage[0].image) and not stage.select("ENTRYPOINT"):
        return True
    if any(_DROPS.search(one.text) for one in starts):
        return True
    names = {name for one in starts for name in re.findall(r"[\w.-]+", one.text)}
    copies = (one.text for one in stage.select("COPY", "ADD") if names & {*re.findall(r"[\w.-]+", one.text)})
    names |= {name for text in copies for name in re.findall(r"[\w.-]+\.sh\b", text)}
    scripts = [re.sub(r"(?m)^\s*#.*", "", script) for name in names for script in read_scripts(name)]
    if any(_DROPS.search(script) or re.search(r"(?m)^user\s*=\s*(?!root)\w", script) for script in scripts):
        return True
    tools = r"\b(gosu|su-exec|setpriv|s6-overlay)\b"
    return bool(starts) and any(re.search(tools, one.text) for one in stage.select("RUN", "COPY", "ADD"))
