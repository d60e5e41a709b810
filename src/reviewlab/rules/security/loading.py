"""Input that chooses a file, or that a parser is trusted with."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix
from reviewlab.rules.file_context import FileVersion
from reviewlab.rules.rule import FileRule
from reviewlab.rules.security.examples import flask, servlet
from reviewlab.rules.security.fixes import replacing
from reviewlab.rules.security.traced import LANGUAGES, FlowCheck


def _load_safely(call: n.Node, version: FileVersion) -> Fix | None:
    if not isinstance(call, n.Call) or n.dotted(call.receiver) != "yaml" or not call.args:
        return None
    return replacing(version, call, f"yaml.safe_{call.name.removeprefix('unsafe_')}({call.args[0].text})")


RULES = [
    FileRule(
        name="path-traversal",
        summary="Request data chooses the file that is read, written or deleted.",
        reason="With `../` or an absolute path, whoever sends the request can reach any file that the server can.",
        advice="Keep only the file's name, or resolve the path and check that it is still inside the folder.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=22,
        languages=LANGUAGES,
        check=FlowCheck(
            "path",
            "Input from {source} chooses the file for {sink}",
            "A name with `../` in it, or an absolute path, reaches files outside the intended folder.",
        ),
        bad=[
            flask('return open(os.path.join(INVOICES, request.args["name"]), "rb").read()', imports="import os"),
            servlet('Files.delete(Paths.get(INVOICES, request.getParameter("name")));'),
        ],
        near_misses=[
            flask(
                'path = (INVOICES / request.args["name"]).resolve()',
                "if not path.is_relative_to(INVOICES):",
                "    abort(404)",
                "return path.read_bytes()",
            ),
            servlet(
                'File invoice = new File(INVOICES, request.getParameter("name"));',
                "if (!invoice.getCanonicalPath().startsWith(INVOICES + File.separator)) return;",
                "invoice.delete();",
            ),
        ],
    ),
    FileRule(
        name="unsafe-deserialisation",
        summary="Request data is loaded by a deserialiser that can build any object.",
        reason="Building objects runs their code, so whoever sends the request can run code inside the server.",
        advice="Use a format that holds only data, such as JSON, or YAML through `yaml.safe_load`.",
        category="vulnerability",
        severity="critical",
        confidence=0.9,
        cwe=502,
        languages=LANGUAGES,
        check=FlowCheck(
            "deserialisation",
            "Input from {source} is deserialised by {sink}",
            "The data says which objects to build, so a crafted payload runs code inside the server.",
            fix=_load_safely,
        ),
        bad=[
            flask('cart = pickle.loads(base64.b64decode(request.cookies["cart"]))', imports="import base64, pickle"),
            flask("order = yaml.load(request.data, Loader=yaml.Loader)", imports="import yaml"),
            servlet("Object cart = new ObjectInputStream(request.getInputStream()).readObject();"),
        ],
        near_misses=[
            flask("order = yaml.load(request.data, Loader=yaml.SafeLoader)", imports="import yaml"),
            servlet("Cart cart = mapper.readValue(request.getInputStream(), Cart.class);"),
        ],
    ),
    FileRule(
        name="xml-external-entities",
        summary="Request data is parsed as XML with external entities on.",
        reason="An entity can name a local file or an internal address, and the parser reads it into the result.",
        advice="Forbid document type declarations, or turn external entities off, before parsing.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=611,
        languages=LANGUAGES,
        check=FlowCheck(
            "xml",
            "Input from {source} is parsed by {sink} with external entities on",
            "The document can declare an entity that reads a local file or calls an internal address.",
        ),
        bad=[
            flask(
                "order = etree.fromstring(request.data, etree.XMLParser(resolve_entities=True))",
                imports="from lxml import etree",
            ),
            servlet("DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(request.getInputStream());"),
        ],
        near_misses=[
            flask(
                "order = etree.fromstring(request.data, etree.XMLParser(resolve_entities=False))",
                imports="from lxml import etree",
            ),
            servlet(
                "DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();",
                'factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");',
                "factory.newDocumentBuilder().parse(request.getInputStream());",
            ),
        ],
    ),
]
