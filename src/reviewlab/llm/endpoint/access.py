"""Where a model's requests go, and the one key that may go with them."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import MASK
from reviewlab.llm.failures import NO_USAGE, SHORTEST_SECRET, CallFailed, Failure
from reviewlab.llm.options import ModelOptions


class Vendor(NamedTuple):
    """A provider's own server, the variables that its SDK reads, and an example of another server's address."""

    url: str
    url_variable: str
    key_variable: str
    example_url: str


@dataclass(frozen=True)
class Access:
    """An address and its key. `url_source` names the variable or setting that gave the address, for messages."""

    url: str = field(repr=False)
    address: SplitResult = field(repr=False)
    url_source: str
    key_variable: str | None
    key: str = field(repr=False)
    needs_key: bool

    @property
    def location(self) -> str:
        """The address without the parts that may hold a password."""
        return f"{self.address.scheme}://{self.address.netloc.rpartition('@')[2]}{self.address.path}"

    @property
    def login_remedy(self) -> str:
        if self.key_variable:
            return f"Set {self.key_variable} to a key for the server at {self.url_source}."
        return "Name the variable that holds its key as api-key-env: a model with a base-url gets no other key."

    def check_key(self) -> None:
        if self.needs_key and not self.key:
            raise CallFailed(Failure.LOGIN, f"{self.key_variable or 'api-key-env'} is not set", NO_USAGE)
        if not (self.key.isascii() and self.key.isprintable()):
            raise CallFailed(Failure.LOGIN, f"{self.key_variable} holds a character that no key has", NO_USAGE)

    def mask_key(self, text: str) -> str:
        """Servers echo keys in their errors, and neither this one's form nor its variable's name need mark it."""
        return text.replace(self.key, MASK) if len(self.key) >= SHORTEST_SECRET else text


def find_access(name: str, options: ModelOptions, vendor: Vendor) -> Access:
    """The vendor's key variable goes with the vendor's address variable, and never with a `base-url`."""
    if options.base_url is None:
        url = os.environ.get(vendor.url_variable, "").strip() or vendor.url
        source, variable = vendor.url_variable, options.api_key_env or vendor.key_variable
    else:
        url, source, variable = options.base_url.strip(), f"the base-url of {name}", options.api_key_env or ""
    if not (address := _parse_address(url := url.rstrip("/"))):
        # The value is not shown, as it may hold a password.
        raise ReviewlabError(f"{source} is not an HTTP address", f"Write it like {vendor.example_url}.")
    key = os.environ.get(variable, "").strip() if variable else ""
    return Access(url, address, source, variable or None, key, bool(options.api_key_env) or url == vendor.url)


def _parse_address(url: str) -> SplitResult | None:
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            address.hostname.encode("idna")
            return address
    except ValueError:
        pass
    return None
