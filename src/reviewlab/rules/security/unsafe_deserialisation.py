"""The rule `unsafe-deserialisation`."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_servlet, new_view
from reviewlab.rules.security._flow_rule import add_argument_flows, make_flow_rule


def _load_safely(call: n.Node) -> str | None:
    if not isinstance(call, n.Call) or n.dotted(call.receiver) != "yaml" or not call.args:
        return None
    return f"yaml.safe_{call.name.removeprefix('unsafe_')}({call.args[0].text})"


RULE = make_flow_rule(
    name="unsafe-deserialisation",
    summary="Request data is loaded by a deserialiser that can build any object.",
    reason="Building objects runs their code, so an attacker can run code inside the server.",
    advice="Use a format that holds only data, such as JSON, or YAML through `yaml.safe_load`.",
    severity="critical",
    confidence=0.9,
    cwe=502,
    sink="deserialisation",
    title="Input from {source} is deserialised by {sink}",
    consequence="The data says which objects to build, so a crafted payload runs code inside the server.",
    fix=_load_safely,
    find_flows=add_argument_flows(Pattern(r"yaml\.(unsafe_)?load(_all)?\((?!.*FullLoader)|\bunserialize\(")),
    bad=[
        new_view(
            'cart = pickle.loads(base64.b64decode(request.cookies["cart"]))  <- critical',
            imports="import base64, pickle",
        ),
        new_view("order = yaml.load(request.data, Loader=yaml.Loader)  <- critical", imports="import yaml"),
        new_file("orders.py", "import yaml", "def read(text):", "    return yaml.unsafe_load(text)  <- minor"),
        new_servlet("Object cart = new ObjectInputStream(request.getInputStream()).readObject();  <- critical"),
    ],
    near_misses=[
        new_view("order = yaml.load(request.data, Loader=yaml.SafeLoader)", imports="import yaml"),
        new_servlet("Cart cart = mapper.readValue(request.getInputStream(), Cart.class);"),
    ],
)
