import pytest

from tests.analysis.taint.reviewing import run, servlet, verdict

SQL = "sql-injection"
SINK = 'statement.executeQuery("SELECT * FROM t WHERE a = \'" + x + "\'");'


@pytest.mark.parametrize(
    ("body", "arrives"),
    [
        ('String x = 7 / 2 == 3 ? "a" : q;', False),
        ('String x; switch ("rw".charAt(0)) { case \'r\': x = "a"; break; default: x = q; }', False),
        ('String x; switch ("rw".charAt(0)) { case \'r\': x = "a"; default: x = q; }', True),
        ('String x = switch (q) { case "a", "b" -> q; default -> "c"; };', False),
        ('String x = switch (mode) { case 1 -> { yield q; } default -> "c"; };', True),
        ('String x = ""; for (Cookie c : req.getCookies()) if (c.getName().equals("a")) x = c.getValue();', True),
        ('StringBuilder x = new StringBuilder(); x.append("a").append(q);', True),
        ('List<String> l = new ArrayList<>(); l.add(q); l.add("a"); l.remove(0); String x = l.get(0);', False),
        ('Map<String, String> m = new HashMap<>(); m.put("a", q); m.put("b", ""); String x = m.get("a");', True),
        ('Map<String, String> m = new HashMap<>(); m.put("a", q); m.put("b", ""); String x = m.get("b");', False),
        ("String[] a = new String[2]; a[1] = q; String x = a[1];", True),
        ("Item i = new Item(); i.setName(q); String x = i.getName();", True),
        ("Item i = new Item(); i.setName(q); String x = i.getOwner();", False),
        ('String x = String.format("%s!", q);', True),
        ("int x = Integer.parseInt(q);", False),
        ("String x = Colour.valueOf(q).name();", False),
        ('String x = q.replace("\'", "\'\'");', False),
        ("String x = HtmlUtils.htmlEscape(q);", True),
        ("if (!WORD.matcher(q).matches()) throw new BadInput(); String x = q;", False),
        ('if (!"a".equals(q) && !"b".equals(q)) return; String x = q;', False),
        ('String x = ALLOWED.contains(q) ? q : "a";', False),
    ],
)
def test_input_is_followed_to_where_it_really_goes(body, arrives):
    assert verdict(servlet(f"{body}\n{SINK}")) == (SQL if arrives else "")


@pytest.mark.parametrize(
    ("members", "call", "expected"),
    [
        ("class Inner { String f(String s) { return s.trim(); } }", "new Inner().f(q)", SQL),
        ('class Inner { String f(String s) { return "a"; } }', "new Inner().f(q)", ""),
        ('String f(String s) { return "a"; } String f(String s, int n) { return s; }', "f(q, 1)", SQL),
        ("String kept; void keep(String s) { kept = s; } String f(String s) { keep(s); return kept; }", "f(q)", SQL),
        ("static final boolean RAW = false;", 'RAW ? q : "a"', ""),
        ("static boolean raw = false;", 'raw ? q : "a"', SQL),
        ("", "Elsewhere.tidy(q)", f"{SQL}?"),
    ],
)
def test_helpers_and_fields_in_the_file_are_followed(members, call, expected):
    assert verdict(servlet(f"String x = {call};\n{SINK}", members)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("PrintWriter out = res.getWriter(); out.println(q);", "cross-site-scripting"),
        ("System.out.println(q);", ""),
        ("try (InputStream in = new FileInputStream(q)) {}", "path-traversal"),
        ("new FileInputStream(new File(ROOT, new File(q).getName()));", ""),
        ("Path p = root.resolve(q); Files.delete(p);", "path-traversal"),
        ("Path p = ROOT.resolve(q).normalize(); if (p.startsWith(ROOT)) Files.delete(p);", ""),
        ('res.sendRedirect(req.getContextPath() + "/find?q=" + q);', ""),
        ("if (!ALLOWED.contains(q)) return; pool.submit(() -> Runtime.getRuntime().exec(q));", ""),
        ("pool.submit(() -> Runtime.getRuntime().exec(q));", "command-injection"),
        (
            "var f = SAXParserFactory.newInstance(); harden(f); f.newSAXParser().parse(req.getInputStream(), h);",
            "xml-external-entities?",
        ),
    ],
)
def test_each_sink_has_its_own_conditions(body, expected):
    assert verdict(servlet(body, "Path root;")) == expected


def test_the_scriptlets_of_a_page_are_read():
    page = f'<%-- <% broken --%>\n<% String x = request.getParameter("q"); %>\n<p>\n<% {SINK} %>\n<%= x %>\n'
    findings = run({"find.jsp": (None, page)}).findings

    assert [(one.rule, one.start_line) for one in findings] == [(SQL, 4), ("cross-site-scripting", 5)]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("@PUT void save(byte[] body) { SerializationUtils.deserialize(body); }", "unsafe-deserialisation"),
        ("@GET void find(@Context String user) { s.executeQuery(user); }", ""),
        ("@GetMapping void find(String name) { s.executeQuery(name); }", SQL),
        ("@GetMapping void find(Principal user) { s.executeQuery(user.getName()); }", ""),
        ("@GetMapping void find(@RequestBody Form form) { s.executeQuery(form.getName()); }", SQL),
        ('@GetMapping void find(@RequestBody Form form) { s.executeQuery("" + form.getCount()); }', ""),
        ('@GetMapping void find(String name) { client.sql("SELECT a FROM t WHERE b = " + name); }', SQL),
    ],
)
def test_each_framework_has_its_own_inputs(method, expected):
    form = "@Data class Form { String name; int count; }"

    assert verdict(f"import jakarta.ws.rs.*;\n{form}\nclass Shop {{\n{method}\n}}\n") == expected
