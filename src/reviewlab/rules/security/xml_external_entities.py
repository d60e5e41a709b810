"""The rule `xml-external-entities`."""

from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_method, new_servlet, new_view
from reviewlab.rules.security._flow_rule import add_argument_flows, make_flow_rule

RULE = make_flow_rule(
    name="xml-external-entities",
    summary="Request data is parsed as XML with external entities on.",
    reason="An entity can name a local file or an internal address, and the parser reads it into the result.",
    advice="Forbid document type declarations, or turn external entities off, before parsing.",
    severity="major",
    confidence=0.85,
    cwe=611,
    sink="xml",
    title="Input from {source} is parsed by {sink} with external entities on",
    consequence="The document can declare an entity that reads a local file or calls an internal address.",
    find_flows=add_argument_flows(
        Pattern(r"(DocumentBuilder|SAXParser|XMLInput)Factory|SAXReader|resolve_entities|noent")
    ),
    bad=[
        new_method(
            "Document read(InputStream data) throws Exception",
            "return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(data);  <- minor",
        ),
        new_view(
            "order = etree.fromstring(request.data, etree.XMLParser(resolve_entities=True))  <- major",
            imports="from lxml import etree",
        ),
        new_servlet(
            "DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(request.getInputStream());  <- major"
        ),
    ],
    near_misses=[
        new_view(
            "order = etree.fromstring(request.data, etree.XMLParser(resolve_entities=False))",
            imports="from lxml import etree",
        ),
        new_servlet(
            "DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();",
            'factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");',
            "factory.newDocumentBuilder().parse(request.getInputStream());",
        ),
    ],
)
