"""Input that becomes part of a query, a command or code."""

from reviewlab.rules.rule import FileRule
from reviewlab.rules.security.examples import flask, java, servlet
from reviewlab.rules.security.traced import LANGUAGES, FlowCheck

RULES = [
    FileRule(
        name="sql-injection",
        summary="Request data becomes part of the text of an SQL statement.",
        reason="Whoever sends the request can rewrite the statement, and so read or change any data that it can reach.",
        advice="Keep the statement fixed and bind the value as a parameter. Take column names from a fixed list.",
        category="vulnerability",
        severity="critical",
        confidence=0.9,
        cwe=89,
        languages=LANGUAGES,
        check=FlowCheck(
            "sql",
            "Input from {source} is built into the SQL for {sink}",
            "A value such as `' OR 1=1 --` rewrites the statement, so the sender can read or change other rows.",
        ),
        bad=[
            flask('status = request.form["status"]', "db.execute(f\"SELECT * FROM orders WHERE status = '{status}'\")"),
            java(
                "List<Order> list(@RequestParam String sort)",
                'return jdbc.query("SELECT * FROM orders ORDER BY " + sort, mapper);',
            ),
        ],
        near_misses=[
            flask('db.execute("SELECT * FROM orders WHERE status = ?", [request.form["status"]])'),
            flask(
                'sort = request.args["sort"]',
                'if sort not in ("date", "total"):',
                "    abort(400)",
                'db.execute(f"SELECT * FROM orders ORDER BY {sort}")',
            ),
            java(
                "Order show(@PathVariable long id)",
                'return jdbc.queryForObject("SELECT * FROM orders WHERE id = " + id, mapper);',
            ),
        ],
    ),
    FileRule(
        name="command-injection",
        summary="Request data reaches a shell, or chooses the program to run or its environment.",
        reason="Whoever sends the request can run commands of their own as the server's user.",
        advice="Run a fixed program with a list of arguments and no shell.",
        category="vulnerability",
        severity="critical",
        confidence=0.9,
        cwe=78,
        languages=LANGUAGES,
        check=FlowCheck(
            "shell",
            "Input from {source} shapes the command that {sink} runs",
            "The sender can add commands or options of their own, which run as the server's user.",
        ),
        bad=[
            flask('subprocess.run("lp -d " + request.form["printer"], shell=True)', imports="import subprocess"),
            servlet('new ProcessBuilder("sh", "-c", "lp -d " + request.getParameter("printer")).start();'),
        ],
        near_misses=[
            flask('subprocess.run(["lp", "-d", request.form["printer"]])', imports="import subprocess"),
            flask('os.system("lp -d " + shlex.quote(request.form["printer"]))', imports="import os, shlex"),
            servlet('new ProcessBuilder("lp", "-d", request.getParameter("printer")).start();'),
        ],
    ),
    FileRule(
        name="code-injection",
        summary="Request data is evaluated as code, as an expression or as a template.",
        reason="Whoever sends the request can run any code inside the server.",
        advice="Parse the value as data, with a JSON parser or `ast.literal_eval`, or pass it in as a variable.",
        category="vulnerability",
        severity="critical",
        confidence=0.9,
        cwe=94,
        languages=LANGUAGES,
        check=FlowCheck(
            "code",
            "Input from {source} is run as code by {sink}",
            "What the sender writes runs inside the server, with all its access.",
        ),
        bad=[
            flask('discount = eval(request.form["formula"])'),
            java("Object price(@RequestParam String rule)", "return new SpelExpressionParser().parseExpression(rule);"),
        ],
        near_misses=[
            flask('discount = ast.literal_eval(request.form["formula"])', imports="import ast"),
            java(
                "Object price(@RequestParam String total, ScriptEngine engine) throws Exception",
                'engine.put("total", total);',
                'return engine.eval("total * 0.9");',
            ),
        ],
    ),
    FileRule(
        name="xpath-injection",
        summary="Request data becomes part of an XPath expression.",
        reason="Whoever sends the request can change the expression, and select any node of the document.",
        advice="Keep the expression fixed and pass the value as an XPath variable.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=643,
        languages=LANGUAGES,
        check=FlowCheck(
            "xpath",
            "Input from {source} is built into the XPath for {sink}",
            "A quote in the value ends the string, and what follows can select any node of the document.",
        ),
        bad=[
            flask('items = catalogue.xpath("//item[@sku=\'%s\']" % request.args["sku"])'),
            servlet(
                "XPath xpath = XPathFactory.newInstance().newXPath();",
                'xpath.evaluate("//item[@sku=\'" + request.getParameter("sku") + "\']", catalogue);',
            ),
        ],
        near_misses=[
            flask('items = catalogue.xpath("//item[@sku=$sku]", sku=request.args["sku"])'),
            servlet(
                'String sku = request.getParameter("sku");',
                'if (!sku.matches("[A-Z0-9]+")) return;',
                'XPathFactory.newInstance().newXPath().evaluate("//item[@sku=\'" + sku + "\']", catalogue);',
            ),
        ],
    ),
    FileRule(
        name="ldap-injection",
        summary="Request data becomes part of an LDAP filter.",
        reason="Whoever sends the request can widen the filter, to list the directory or pass as another user.",
        advice="Escape the value for a filter, or pass it as a filter argument.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=90,
        languages=LANGUAGES,
        check=FlowCheck(
            "ldap",
            "Input from {source} is built into the LDAP filter for {sink}",
            "A value such as `*` or `x)(uid=*` matches entries that the sender should not reach.",
        ),
        bad=[
            flask('buyer = request.form["buyer"]', 'directory.search(PEOPLE, f"(mail={buyer})")'),
            java(
                "Object find(@RequestParam String buyer, DirContext directory) throws Exception",
                'return directory.search(PEOPLE, "(mail=" + buyer + ")", controls);',
            ),
        ],
        near_misses=[
            flask('buyer = escape_filter_chars(request.form["buyer"])', 'directory.search(PEOPLE, f"(mail={buyer})")'),
            java(
                "Object find(@RequestParam String buyer, DirContext directory) throws Exception",
                'return directory.search(PEOPLE, "(mail={0})", new Object[] {buyer}, controls);',
            ),
        ],
    ),
]
