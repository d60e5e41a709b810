import pytest

from tests.analysis.taint.reviewing import go_handler, verdict

SQL, XSS, PATH = "sql-injection", "cross-site-scripting", "path-traversal"
HELPERS = """
type Order struct {
    Name string
    Count int
    Sort string `validate:"oneof=a b"`
}
var word = regexp.MustCompile(`^\\w+$`)
func check(text string) error {
    if !word.MatchString(text) { return errors.New("bad") }
    return nil
}
func short(text string) error {
    if len(text) > 9 { return errors.New("long") }
    return nil
}
func (o *Order) label() string { return o.Name }
"""


@pytest.mark.parametrize(
    ("body", "arrives"),
    [
        ('x := fmt.Sprintf("a = %s", strings.TrimSpace(q))', True),
        ('n, _ := strconv.Atoi(q); x := fmt.Sprintf("a = %v", n)', False),
        ("if _, err := strconv.Atoi(q); err != nil { return }; x := q", False),
        ("var o Order; json.NewDecoder(r.Body).Decode(&o); x := o.Name", True),
        ("var o Order; json.NewDecoder(r.Body).Decode(&o); x := fmt.Sprint(o.Count)", False),
        ("var o Order; json.NewDecoder(r.Body).Decode(&o); x := o.Sort", False),
        ("o := Order{Name: q}; x := o.label()", True),
        ('o := Order{Name: "a", Sort: q}; x := o.label()', False),
        ('var parts []string; parts = append(parts, q); x := strings.Join(parts, " ")', True),
        ('x := ""; for _, one := range strings.Split(q, ",") { x += one }', True),
        ("var b strings.Builder; b.WriteString(q); x := b.String()", True),
        ('x := map[string]string{"a": "b"}[q]', False),
        ("if !allowed[q] { return }; x := q", False),
        ("if _, ok := allowed[q]; !ok { return }; x := q", False),
        ("if !slices.Contains(allowed, q) { return }; x := q", False),
        ('switch q { case "a", "b": default: return }; x := q', False),
        ("if !word.MatchString(q) { return }; x := q", False),
        ("if err := check(q); err != nil { return }; x := q", False),
        ("if err := short(q); err != nil { return }; x := q", True),
    ],
)
def test_input_is_followed_to_where_it_really_goes(body, arrives):
    assert verdict(go_handler(f"{body}\ndb.Query(x)", HELPERS), path="shop.go") == (SQL if arrives else "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('db.QueryContext(r.Context(), "SELECT a FROM t WHERE b = " + q)', SQL),
        ('db.Query("SELECT a FROM t WHERE b = $1", q)', ""),
        ('exec.Command("sh", "-c", "ls " + q)', "command-injection"),
        ('exec.CommandContext(r.Context(), "ls", q)', ""),
        ("os.ReadFile(filepath.Join(root, q))", PATH),
        ('os.ReadFile(filepath.Join(root, filepath.Clean("/" + q)))', ""),
        ("p := filepath.Join(root, q); if !strings.HasPrefix(p, root) { return }; os.Open(p)", ""),
        ("if !filepath.IsLocal(q) { return }; os.Open(q)", ""),
        ('os.Open(r.PathValue("name"))', f"{PATH}?"),
        ('fmt.Fprintf(w, "<p>%s</p>", q)', XSS),
        ('fmt.Fprintf(w, "Hello %s", q)', f"{XSS}?"),
        ('w.Header().Set("Content-Type", "application/json"); w.Write([]byte(q))', ""),
        ('fmt.Fprintf(os.Stderr, "<p>%s</p>", q)', ""),
        ("page.Execute(w, template.HTML(q))", XSS),
        ("http.Redirect(w, r, q, 302)", "open-redirect"),
        ('http.NewRequest("GET", q, nil)', "request-forgery"),
        ('u, _ := url.Parse(q); if u.Host != "example.org" { return }; http.Get(q)', ""),
    ],
)
def test_each_sink_has_its_own_conditions(body, expected):
    assert verdict(go_handler(body), path="shop.go") == expected


@pytest.mark.parametrize(
    ("module", "handler"),
    [
        ("github.com/gin-gonic/gin", 'func f(c *gin.Context) { db.Exec(c.Query("q")) }'),
        ("github.com/gin-gonic/gin", "func f(c *gin.Context) { var o Order; c.ShouldBindJSON(&o); db.Exec(o.Name) }"),
        ("github.com/gin-gonic/gin", 'func f(c *gin.Context) { db.Exec(c.Request.FormValue("q")) }'),
        ("github.com/labstack/echo/v4", 'func f(c echo.Context) error { db.Exec(c.QueryParam("q")); return nil }'),
        ("github.com/go-chi/chi/v5", 'func f(r *http.Request) { db.Exec(chi.URLParam(r, "q")) }'),
        ("os", 'type S struct { db *sql.DB }\nfunc (s *S) f(r *http.Request) { s.db.Exec(r.FormValue("q")) }'),
    ],
)
def test_each_framework_has_its_own_inputs(module, handler):
    code = f'package shop\nimport ("database/sql"; "net/http"; "{module}")\nvar db *sql.DB\n{handler}\n'

    assert verdict(code, path="shop.go") == SQL
