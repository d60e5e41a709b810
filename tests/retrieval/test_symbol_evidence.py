import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.retrieval.gather import gather_evidence


def gather(files, role, **options):
    """The evidence of one role. The first file is changed: the lines that start with `+` are added to it."""
    path, lines = next((path, text.splitlines(keepends=True)) for path, text in files.items())
    before = "".join(line for line in lines if line[0] != "+")
    change = Change.from_texts({path: (before or None, "".join(line.removeprefix("+") for line in lines))})
    project = Project.of(change, {other: text for other, text in files.items() if other != path})
    return [piece.evidence for piece in gather_evidence(change, project, **options)[path] if piece.role == role]


def filler(statement):
    return "".join(f"    {statement}\n" for _ in range(30))


CALLEES = {
    "python": {
        "use.py": "from stock import find\n\ndef use():\n+    return find(1).name\n",
        "stock.py": f"def find(code) -> Item:\n{filler('step()')}    if code < 0:\n        return None\n"
        f"{filler('step()')}    found = last(code)\n    step()\n    step()\n    return found\n",
    },
    "java": {
        "a/Use.java": "package a;\nclass Use {\n  void use(Stock s) {\n+    s.find(1).name();\n  }\n}\n",
        "a/Stock.java": f"package a;\nclass Stock {{\n  Item find(int code) {{\n{filler('step();')}"
        f"    if (code < 0) {{\n      return null;\n    }}\n{filler('step();')}"
        "    Item found = last(code);\n    step();\n    step();\n    return found;\n  }\n}\n",
    },
    "go": {
        "a/use.go": "package a\nfunc use() {\n+\tfind(1).name()\n}\n",
        "a/stock.go": f"package a\nfunc find(code int) *Item {{\n{filler('step()')}    if code < 0 {{\n"
        f"        return nil\n    }}\n{filler('step()')}    found := last(code)\n    step()\n    step()\n"
        "    return found\n}\n",
    },
    "typescript": {
        "use.ts": "import { find } from './stock'\nfunction use() {\n+  find(1).name\n}\n",
        "stock.ts": f"export const find = (code: number): Item => {{\n{filler('step()')}    if (code < 0) {{\n"
        f"        return null\n    }}\n{filler('step()')}    const found = last(code)\n    step()\n    step()\n"
        "    return found\n}\n",
    },
    "csharp": {
        "Use.cs": "namespace A;\nclass Use {\n  void Run(Stock s) {\n+    s.Find(1).Name();\n  }\n}\n",
        "Stock.cs": f"namespace A;\nclass Stock {{\n  public Item Find(int code)\n  {{\n{filler('step();')}"
        f"    if (code < 0)\n      return null;\n{filler('step();')}"
        "    var found = last(code);\n    step();\n    step();\n    return found;\n  }\n}\n",
    },
    "php": {
        "Use.php": "<?php\nnamespace A;\nclass User {\n  function run(Stock $s) {\n+    $s->find(1)->name;\n  }\n}\n",
        "Stock.php": f"<?php\nnamespace A;\nclass Stock {{\n  function find($code): Item {{\n{filler('step();')}"
        f"    if ($code < 0) {{\n      return null;\n    }}\n{filler('step();')}"
        "    $found = last($code);\n    step();\n    step();\n    return $found;\n  }\n}\n",
    },
}


@pytest.mark.parametrize("language", CALLEES)
def test_a_long_callee_is_cut_to_its_type_its_returns_and_what_leads_to_them(language):
    [shown] = [one for one in gather(CALLEES[language], "definition") if "ind`" in one.note]

    text = shown.text.replace("$", "")
    assert all(part in text for part in ("Item", "code < 0", "last(code)", "return found", "\n…\n"))
    assert text.count("return") == 2
    assert text.count("\n") < 26


def test_a_return_in_an_else_is_not_shown_as_if_under_the_if():
    files = CALLEES["python"] | {
        "stock.py": f"def find(code):\n    if code:\n{filler('    step()')}    else:\n{filler('    step()')}"
        "        return None\n"
    }

    [shown] = gather(files, "definition")
    assert shown.text.endswith("…\n    else:\n…\n        return None")


def test_a_result_that_is_passed_on_is_followed():
    files = CALLEES["python"] | {
        "stock.py": "def find(code):\n    return load(code)\n\n\n\ndef load(code):\n    pass\n"
    }

    notes = [one.note for one in gather(files, "definition")]
    assert notes == ["definition of `find`", "`find` returns the result of `load`"]


def test_a_local_is_not_taken_for_the_definition_of_its_name():
    code = "def parse_rows():\n    pass\n" + "\n" * 9 + "def use(parse_rows):\n+    return parse_rows()\n"

    assert gather({"a.py": code}, "definition") == []


def test_a_caller_is_told_from_a_namesakes_by_its_receivers_type():
    files = {
        "disk.py": "class Disk:\n    def put(self):\n        pass\n+        return 1\n",
        "make.py": "from disk import Disk\nclass Pipe:\n    def put(self): ...\ndef one() -> Disk: ...\n"
        "def two() -> Pipe: ...\n",
        "ours.py": "from make import one\ndef run():\n    one().put()\n",
        "theirs.py": "from disk import Disk\nfrom make import two\ndef run():\n    disk = two()\n    disk.put()\n",
    }

    assert [one.path for one in gather(files, "caller")] == ["ours.py"]


ATTRIBUTES = {
    "python": {
        "use.py": "from job import Job\ndef use(job: Job):\n+    return job.owner.name\n",
        "job.py": "class Job:\n    def __init__(self, given=None):\n        self.owner = given\n"
        "class Task:\n    def __init__(self):\n        self.owner = other\n",
    },
    "java": {
        "a/Use.java": "package a;\nclass Use extends Job {\n  void use() {\n+    owner.name();\n  }\n}\n",
        "a/Job.java": "package a;\nclass Job {\n  User owner;\n  Job(User given) {\n    owner = given;\n  }\n"
        "  void local() {\n    User owner = other;\n  }\n}\n",
    },
    "go": {
        "a/use.go": "package a\nfunc use(job *Job) {\n+\tjob.owner.name()\n}\n",
        "a/job.go": "package a\ntype Job struct {\n\towner *User\n}\ntype Task struct{ owner int }\n"
        "func make(given *User) *Job {\n\treturn &Job{owner: given}\n}\n"
        "func task() Task {\n\treturn Task{owner: other}\n}\n",
    },
    "typescript": {
        "use.ts": "import { Job } from './job'\nfunction use(job: Job) {\n+  job.owner.name\n}\n",
        "job.ts": "export class Job {\n  owner?: User\n  constructor(given?: User) {\n    this.owner = given\n  }\n}\n"
        "class Task {\n  run() {\n    this.owner = other\n  }\n}\n",
    },
    "csharp": {
        "Use.cs": "namespace A;\nclass Use {\n  void Run(Job job) {\n+    job.owner.Name();\n  }\n}\n",
        "Job.cs": "namespace A;\nclass Job {\n  public User owner { get; set; }\n  Job(User given) {\n"
        "    owner = given;\n  }\n  void Local() {\n    var owner = other;\n  }\n}\n",
    },
    "php": {
        "Use.php": "<?php\nnamespace A;\nclass User {\n  function run(Job $job) {\n+    $job->owner->name;\n  }\n}\n",
        "Job.php": "<?php\nnamespace A;\nclass Job {\n  public $owner;\n  function __construct($given) {\n"
        "    $this->owner = $given;\n  }\n  function local() {\n    $owner = $other;\n  }\n}\n",
    },
}


@pytest.mark.parametrize("language", ATTRIBUTES)
def test_an_attribute_that_is_read_comes_with_where_it_is_set(language):
    [shown] = gather(ATTRIBUTES[language], "attribute")

    assert shown.note == "places that declare or set `Job.owner`"
    assert shown.text.count("given") == 2
    assert "other" not in shown.text


def test_an_assignment_from_another_file_is_shown_masked_unless_that_is_excluded():
    reset = "from job import Job\ndef reset(job: Job):\n    job.owner = login(password='k8Zq2vLw9x')\n"
    files = ATTRIBUTES["python"] | {"reset.py": reset}

    assert "job.owner = login(password='[masked]')" in gather(files, "attribute")[1].text
    assert [one.path for one in gather(files, "attribute", is_excluded="reset.py".__eq__)] == ["job.py"]


def test_an_attribute_of_an_untyped_value_is_found_only_if_one_class_has_it():
    job = "class Job:\n    def __init__(self):\n        self.retry_limit = None\n"
    files = {"use.py": "def use(job):\n+    return job.retry_limit + 1\n", "job.py": job}

    assert [one.path for one in gather(files, "attribute")] == ["job.py"]
    assert gather(files | {"task.py": job.replace("Job", "Task")}, "attribute") == []


SWITCHES = {
    "python": {
        "size.py": "import enum\nclass Size(enum.Enum):\n    SMALL = 1\n    LARGE = 2\n+    HUGE = 3\n",
        "fee.py": "from size import Size\ndef fee(size):\n    if size == Size.SMALL:\n        return 1\n"
        "    elif size == Size.LARGE:\n        return 2\n    return fallback\n",
    },
    "java": {
        "a/Size.java": "package a;\nenum Size {\n  SMALL,\n+  HUGE,\n  LARGE\n}\n",
        "a/Fee.java": "package a;\nclass Fee {\n  int of(Size size) {\n    switch (size) {\n"
        "      case SMALL: return 1;\n"
        "      case LARGE: return 2;\n      default: return fallback;\n    }\n  }\n}\n",
    },
    "go": {
        "a/size.go": "package a\ntype Size int\nconst (\n\tSMALL Size = iota\n\tLARGE\n+\tHUGE\n)\n",
        "a/fee.go": "package a\nfunc fee(size Size) int {\n\tswitch size {\n\tcase SMALL:\n\t\treturn 1\n"
        "\tcase LARGE:\n\t\treturn 2\n\t}\n\treturn fallback\n}\n",
    },
    "typescript": {
        "size.ts": "export type Size =\n  | 'SMALL'\n  | 'LARGE'\n+  | 'HUGE'\n",
        "fee.ts": "import { Size } from './size'\nfunction fee(size: Size) {\n  switch (size) {\n"
        "    case 'SMALL': return 1\n    case 'LARGE': return 2\n    default: return fallback\n  }\n}\n",
    },
    "csharp": {
        "Size.cs": "namespace A;\nenum Size {\n  SMALL,\n+  HUGE,\n  LARGE\n}\n",
        "Fee.cs": "namespace A;\nclass Fee {\n  int Of(Size size) {\n    switch (size) {\n"
        "      case Size.SMALL: return 1;\n      case Size.LARGE: return 2;\n      default: return fallback;\n"
        "    }\n  }\n}\n",
    },
    "php": {
        "Size.php": "<?php\nnamespace A;\nenum Size {\n  case SMALL;\n  case LARGE;\n+  case HUGE;\n}\n",
        "Fee.php": "<?php\nnamespace A;\nfunction fee(Size $size) {\n  return match ($size) {\n    Size::SMALL => 1,\n"
        "    Size::LARGE => 2,\n    default => $fallback,\n  };\n}\n",
    },
}


@pytest.mark.parametrize("language", SWITCHES)
def test_a_changed_enum_comes_with_its_switches_and_what_they_do_with_the_rest(language):
    [shown] = gather(SWITCHES[language], "switch")

    assert shown.note == "switch over `Size`, with no case for `HUGE`"
    assert "fallback" in shown.text


def test_a_switch_that_names_the_member_is_not_said_to_lack_it():
    files = SWITCHES["python"]
    fee = files["fee.py"].replace("    return fallback", "    elif size.name == 'HUGE':\n        return 3")

    assert [one.note for one in gather(files | {"fee.py": fee}, "switch")] == ["switch over `Size`"]


GAP = "\n" * 8
ENDPOINTS = {
    "flask": {
        "views.py": f"@app.post('/notes')\n@login_required\ndef add():\n"
        "    if not is_admin(g.user):\n        abort(403)\n"
        f"{filler('work()')}{GAP}+@app.delete('/notes')\n+def clear():\n+    wipe()\n"
    },
    "spring": {
        "Notes.java": 'class Notes {\n  @PostMapping("/notes")\n  @PreAuthorize("hasRole(\'admin\')")\n'
        f"  void add() {{\n{filler('work();')}  }}\n{GAP}"
        f'+  @DeleteMapping("/notes")\n+  void clear() {{ wipe(); }}\n}}\n'
    },
    "nest": {
        "notes.ts": "class Notes {\n  @Roles('admin')\n  @Post('notes')\n  add() {}\n"
        f"{GAP}+  @Delete('notes')\n  clear() {{}}\n}}\n"
    },
    "express": {
        "notes.js": f"router.post('/notes', requireRole('admin'), notes.add)\n{GAP}"
        "+router.delete('/notes', notes.clear)\n"
    },
    "gin": {
        "routes.go": 'package a\nfunc routes(r *gin.Engine) {\n\tr.POST("/notes", requireRole("admin"), add)\n'
        f'{GAP * 12}+\tr.DELETE("/notes", clear)\n}}\n'
    },
    "in a file of its own": {
        "api/tags.js": "+router.delete('/tags', tags.clear)\n",
        "api/notes.js": "router.post('/notes', requireRole('admin'), notes.add)\n",
    },
}


@pytest.mark.parametrize("framework", ENDPOINTS)
def test_a_new_endpoint_comes_with_its_siblings_checks_and_not_their_work(framework):
    [shown] = gather(ENDPOINTS[framework], "endpoint")

    assert "admin" in shown.text
    assert "work" not in shown.text


def test_an_endpoint_comes_with_its_routers_middleware():
    code = f"router.use(requireLogin)\n{GAP}+router.delete('/notes', notes.clear)\n"

    assert [one.text for one in gather({"notes.js": code}, "endpoint")] == ["router.use(requireLogin)"]


def test_an_override_comes_with_its_base_and_the_other_overrides():
    method = "    def match(self, text):\n        return 1\n"
    files = {
        "exact.py": "from base import Query\nclass Exact(Query):\n+    def match(self, text):\n+        return 1\n",
        "base.py": f"class Query:\n{method}",
        "loose.py": f"from base import Query\nclass Loose(Query):\n{method}class Unrelated:\n{method}",
    }

    assert [one.note for one in gather(files, "sibling")] == [
        "`Exact.match` overrides `Query.match`",
        "an override of `Query.match`, in `Loose`",
    ]


def test_a_new_handler_comes_with_the_nearest_of_its_family():
    family = "".join(f"def on_{name}(event):\n    pass\n" for name in ("open", "read", "close"))
    code = f"{family}def log(event):\n    pass\n{GAP}+def on_error(event):\n+    pass\n"

    shown = [one.text.partition("(")[0] for one in gather({"a.py": code}, "sibling")]
    assert shown == ["def on_close", "def on_read"]


def test_an_attribute_is_not_shown_as_set_by_an_unrelated_subclass():
    setting = "    def __init__(self):\n        self.size = {}\n"
    files = {
        "box.py": "from base import Base\nclass Box(Base):\n    def area(self):\n+        return self.size\n",
        "base.py": f"class Base:\n{setting.format(1)}class Ball(Base):\n{setting.format(2)}",
    }

    assert [one.text for one in gather(files, "attribute")] == [f"class Base:\n{setting.format(1)}".rstrip()]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a/use.go": "package a\nfunc use(s Store) {\n+\ts.Load()\n}\n",
            "a/store.go": "package a\ntype Store interface {\n\tLoad() *Item\n\tSave()\n}\n",
            "b/disk.go": "package b\ntype Disk struct{}\nfunc (d Disk) Load() *Item { return nil }\n"
            "func (d Disk) Save() {}\ntype Gun struct{}\nfunc (g Gun) Load() {}\n",
        },
        {
            "a/Use.java": "package a;\nclass Use {\n  void use(Store s) {\n+    s.Load();\n  }\n}\n",
            "a/Store.java": "package a;\ninterface Store {\n  Item Load();\n}\n",
            "a/Disk.java": "package a;\nclass Disk implements Store {\n  Item Load() { return null; }\n}\n"
            "class Gun {\n  void Load() {}\n}\n",
        },
    ],
    ids=["go", "java"],
)
def test_a_call_through_an_interface_comes_with_its_implementation(files):
    notes = [one.note for one in gather(files, "definition")]

    assert notes == ["definition of `Store.Load`", "`Store.Load` is implemented by `Disk.Load`"]


def test_a_switch_that_picks_out_a_few_members_is_not_said_to_lack_a_new_one():
    files = SWITCHES["python"]
    size = files["size.py"].replace("+", "    TINY = 4\n    WIDE = 5\n    TALL = 6\n+")

    assert [one.note for one in gather(files | {"size.py": size}, "switch")] == ["switch over `Size`"]


def test_an_attribute_that_is_set_through_the_subclass_is_found():
    files = {
        "client.py": "from base import Base\n\nclass Client(Base):\n    def f(self):\n+        return self.limit\n",
        "base.py": "class Base:\n    def __init__(self):\n        self.limit = 1\n",
        "make.py": "from client import Client\n\ndef make():\n    one = Client()\n    one.limit = '30'\n",
    }

    assert [one.path for one in gather(files, "attribute")] == ["base.py", "make.py"]


def test_a_switch_over_members_too_common_to_index_is_found():
    files = {
        path: text.replace("SMALL", "PUBLIC").replace("LARGE", "PRIVATE") for path, text in SWITCHES["java"].items()
    }

    assert [one.note for one in gather(files, "switch")] == ["switch over `Size`, with no case for `HUGE`"]


LOCAL_IMPORTS = "    import unused\n    from fast import (\n        a,\n        b,\n        json,\n    )\n"


@pytest.mark.parametrize(
    ("role", "files"),
    [
        (
            "caller",
            {
                "stock.py": "def find():\n+    return 1\n",
                "use.py": f"from stock import find\ndef f():\n{LOCAL_IMPORTS}{filler('step()')}    json.load(find())\n",
            },
        ),
        ("definition", {"use.py": f"def use():\n{LOCAL_IMPORTS}{filler('step()') * 3}+    json.load(1)\n"}),
    ],
)
def test_an_excerpt_comes_with_the_import_that_its_function_makes(role, files):
    [piece] = gather(files, role)

    assert piece.text.startswith("    from fast import (\n…\n        json,")
