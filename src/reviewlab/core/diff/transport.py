"""Undoes what happened to a diff on its way here: compression, re-encoding, colour, mail and quoting."""

import codecs
import re
import zlib

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode, find_encoding

MAX_DIFF_BYTES = 100_000_000

_COLOUR = rb"\x1b\[[0-9;]*[mK]"
_HEADER = rb"(?:diff --git |--- |\+\+\+ |@@ -\d)"
_MAIL_START = rb"(?m)^(?=From [0-9a-f]{40,64} |From \S+ +\w{3} \w{3} +\d)"
_ENCODED_MAIL = rb"(?im)^Content-Transfer-Encoding: *(?:quoted-printable|base64)"


def unwrap(data: bytes) -> bytes:
    """The diff as its tool wrote it."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    if len(data) > MAX_DIFF_BYTES:
        raise ReviewlabError(f"the diff is larger than {MAX_DIFF_BYTES // 1_000_000} MB", "Review it in parts.")
    if find_encoding(data[:64]).startswith(("utf-16", "utf-32")):
        data = decode(data).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # Escapes in a diff whose headers have none belong to the files.
    if b"\x1b" in data and re.search(rb"(?m)^(?:%s)+%s" % (_COLOUR, _HEADER), data):
        data = re.sub(_COLOUR, b"", data)
    if re.match(rb"From |[\w-]+: ", data) and re.search(_ENCODED_MAIL, data):
        data = b"".join(map(_decode_mail, re.split(_MAIL_START, data)))
    if re.search(rb"(?m)^(?:diff --git |@@ -\d)", data):
        return data
    # A chat window or a reply may have put indentation or `> ` before every line.
    if found := re.search(rb"(?m)^([ \t>]{1,40})(?:diff --git |@@ -\d)", data):
        return re.sub(rb"(?m)^(?:%s|%s(?=\r?$))" % (found[1], found[1].rstrip()), b"", data)
    return data


def _gunzip(data: bytes) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    try:
        plain = stream.decompress(data, MAX_DIFF_BYTES + 1)
    except zlib.error as error:
        raise ReviewlabError(f"the diff is a damaged gzip file ({error})", "Get it again.") from error
    if len(plain) <= MAX_DIFF_BYTES and (not stream.eof or stream.unused_data):
        raise ReviewlabError("the diff is a gzip file that is cut short or has several parts", "Unpack it first.")
    return plain


def _decode_mail(mail: bytes) -> bytes:
    from email import message_from_bytes

    bodies = [part.get_payload(decode=True) for part in message_from_bytes(mail).walk()]
    return b"\n".join([b"From mail", *(body for body in bodies if isinstance(body, bytes)), b""])
