"""The rules that read other definitions, on cases that need a whole project or are too many for their manual."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project, TextTree
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.example import Example
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy


class WholeTree:
    """Texts that stand for a repository: a file that is not among them does not exist."""

    def __init__(self, texts):
        tree = TextTree(texts)
        self.read, self.blob_ids, self.paths_with = tree.read, tree.blob_ids, tree.paths_with


def assert_marked(rule, files):
    diffs = Example(files).parse()
    old, new = ({path: [row for row in diff if row[0][0] != sign] for path, diff in diffs.items()} for sign in "+-")
    before, after = (
        {path: "".join(f"{line[1:]}\n" for line, _ in rows) for path, rows in side.items() if rows}
        for side in (old, new)
    )
    change = Change.from_texts({path: (before.get(path), after.get(path)) for path in diffs})
    policy = Policy(rules={name: "on" if name == rule else "off" for name in load_rules()})
    result = BuiltinReviewer(policy).review(change, Project(WholeTree(before), WholeTree(after), WholeTree(after)))
    assert not result.failed
    marked = [(path, line, mark) for path, rows in new.items() for line, (_, mark) in enumerate(rows, 1) if mark]
    assert sorted((one.path, one.start_line, one.severity) for one in result.findings) == sorted(marked)


def cases(**named):
    return pytest.mark.parametrize("files", named.values(), ids=named)


GO_MOD = {"go.mod": "module example.test/shop\n\ngo 1.21"}
JAVA = "src/main/java/shop"


@cases(
    go={**GO_MOD, "tax/tax.go": "package tax\nfunc Rate() int { return 1 }",
        "base.go": "package shop\nvar limit = 1", "cart.go": """
         package shop
         import (
             "example.test/shop/tax"
        +    "example.test/shop/coupons"  <- major
         )
         type Cart struct{ total int }
        +func (c *Cart) Due(codes []string) (due int) {
        +    sum, count := tax.Rate(), limit
        +    for at, code := range codes { sum += at + len(code) + coupons.Off }
        +    switch kind := any(c).(type) { case *Cart: due = kind.total }
        +    sum += tax.Level()  <- major
        +    sum += c.subtotal  <- major
        +    other := Cart{cents: 1}  <- major
        +    sum += strings.Count("", "")  <- major
        +    return sum + count + other.total + discount  <- major
        +}
    """},
    host_global_with_a_namesake={"icon.ts": "export const Infinity = 8;", "cap.ts": "+export const cap = Infinity;"},
    class_not_imported={"till.ts": "export class Till {}", "shop.ts": "+export const a = new Till();  <- minor"},
    java_class_in_a_librarys_package={
        "src/org/widgets/Patch.java": "package org.widgets;\npublic class Patch {}",
        "src/com/shop/Cart.java": "+package com.shop;\n+import org.widgets.Sheet;\n+class Cart { Sheet sheet; }"},
    go_generated={**GO_MOD, "kind.go": "package shop\n//go:generate stringer -type=Kind\ntype Kind int",
                  "name.go": "+package shop\n+func name(kind Kind) string { return kind.String() + names[0] }"},
    go_package_with_another_name={**GO_MOD, "load.go": """
        +package shop
        +import "example.org/yaml-parser"
        +func load() { yamlparser.Load() }
    """},
    go_embedded={**GO_MOD, "cart.go": """
        +package shop
        +import "sync"
        +type Cart struct{ sync.Mutex }
        +func (c *Cart) Add() { c.Lock() }
    """},
    java={f"{JAVA}/tax/Rates.java": "package shop.tax;\npublic class Rates { public static int of() { return 1; } }",
          f"{JAVA}/tax/Zone.java": "package shop.tax;\npublic class Zone {}", f"{JAVA}/Cart.java": """
         package shop;
         import shop.tax.Rates;
        +import shop.tax.Band;  <- major
        +import shop.tax.QZone;
         class Cart {
             int total;
        +    int due(int[] prices, Object coupon) {
        +        outer: for (int price : prices) { if (coupon instanceof String code && code.isEmpty()) break outer; }
        +        if (coupon instanceof Iterable<?> || coupon instanceof int[]) return 0;
        +        Runnable show = System.out::println;
        +        Object names = new ArrayList<String>();  <- major
        +        Object zone = new Zone();  <- major
        +        int rate = Rates.find();  <- major
        +        int cap = LIMIT;  <- major
        +        return total + prices.length + java.lang.Math.abs(rate) + Cart_.ID + totl;  <- major
        +    }
         }
    """},
    javascript={"package.json": "{}", "dates.js": "function format() {}\nmodule.exports = { format };", "row.js": """
         const dates = require("./dates");
        +const money = require("./money");  <- major
        +const { parse } = require("./dates");  <- minor
        +function show(row, { width = 1, ...rest }) {
        +  const label = dates.format(row) + dates.zone + location.href + width + rest + __dirname;
        +  dates.shift(row);  <- major
        +  gtag("row");  <- minor
        +  path.join(label);  <- major
        +  return lable;  <- major
        +}
    """},
    javascript_import_removed={"a.js": "export const pad = 1;", "row.js": """
        -import { pad } from "./a.js";
         export function show(row) {
           return pad + row;  <- major
         }
    """},
    javascript_globals={
        "setup.js": "globalThis.logger = console;", "env.d.ts": "declare const buildId: string;", "row.ts": """
        +export const show = () => [logger, buildId, new IntersectionObserver(), typeof chrome && chrome.tabs];
    """},
    typescript={"model.ts": "export class User { name = ''; }\nexport enum Role { Admin }",
                "team.ts": "export class Team {}", "view.ts": """
        +import { Role, User } from "./model";
        +import { Badge } from "./badge";  <- major
        +import type { Account } from "./model";  <- major
        +export function show(user: User, done: (text: string) => void) {
        +  done(user.email);  <- major
        +  done(new Team());  <- minor
        +  return user.name + Role.Owner;  <- major
        +}
    """},
    syntax_that_the_grammar_lacks={"Area.java": """
        +class Area {
        +    interface Shape { record Square(int side) implements Shape {} }
        +    int of(Shape shape) { return switch (shape) { case Shape.Square(int side) -> side; default -> 0; }; }
        +}
    """},
    already_broken={"cart.js": """
         class Cart {
        -  count() { return this.rows(); }
        +  count() { return this.rows().length; }
         }
    """},
)  # fmt: skip
def test_unresolved_reference(files):
    assert_marked("unresolved-reference", files)


def test_a_class_that_each_build_variant_declares_exists():
    files = {f"src/{variant}/java/ads/Ad.java": "+package ads;\n+public class Ad {}" for variant in ("free", "paid")}
    files[f"{JAVA}/Cart.java"] = " package shop;\n+import ads.Ad;\n class Cart {}"
    assert_marked("unresolved-reference", files)


@cases(
    go={**GO_MOD, "tax/tax.go": "package tax\nfunc Add(cents, rate int, notes ...string) {}", "cart.go": """
        +package shop
        +import "example.test/shop/tax"
        +type Store interface{ Save(id int) }
        +func due(store Store, notes []string) {
        +    tax.Add(1, 2, notes...)
        +    tax.Add(1)  <- major
        +    store.Save()  <- major
        +}
    """},
    java={f"{JAVA}/Item.java": "package shop;\nclass Item { Item(int id) {} static void log(String... parts) {} }",
          f"{JAVA}/Gift.java": """
        +package shop;
        +class Gift extends Item {
        +    Gift() { super(1); }
        +    void wrap(int size) {
        +        Item.log();
        +        Item item = new Item();  <- major
        +        wrap();  <- major
        +    }
        +}
    """},
    typescript={"cart.ts": """
         class Cart {
           constructor(private id: string, size?: number) {}
           add(code: string): void;
           add(code: string, count: number): void;
           add(code: string, count = 1) {}
         }
        +const cart = new Cart("a");
        +cart.add("a", 2);
        +cart.add();  <- major
        +new Cart();  <- major
    """},
    javascript={"mail.js": """
         const send = ({ to }) => to;
         function log() { return arguments; }
        +log(1, 2);
        +send();  <- major
    """},
)  # fmt: skip
def test_wrong_argument_count(files):
    assert_marked("wrong-argument-count", files)


@cases(
    python={"stays.py": """
         @dataclass
         class Calendar:
             def book(self, start_date, end_date): return end_date - start_date
         def plan(calendar: Calendar, stay):
        +    calendar.book(stay.end_time, stay.start_time)  <- minor
        +    calendar.book(stay.end_date, stay.end_date)
    """},
    python_fields={"point.py": """
         from dataclasses import dataclass
         @dataclass
         class Place:
             latitude: float
             longitude: float
         def parse(longitude, latitude):
        +    return Place(longitude, latitude)  <- minor
    """},
    java_record={"Stay.java": """
         class Stay {
             Stay(String firstName, String lastName) {}
        +    static Stay of(Guest guest) { return new Stay(guest.lastName(), guest.getFirstName()); }  <- minor
         }
    """},
    typescript={"copy.ts": "export function copy(src: string, dest: string) { write(dest, src); }", "save.ts": """
        +import { copy } from "./copy";
        +export const save = (src: string, dest: string) => copy(dest, src);  <- minor
        +export const restore = (src: string, dest: string) => {
        +  // The other way round: reverse the backup.
        +  copy(dest, src);
        +};
    """},
)  # fmt: skip
def test_swapped_arguments(files):
    assert_marked("swapped-arguments", files)


@cases(
    python={"store.py": "class Store:\n    async def get(self, key): return key", "views.py": """
         from store import Store
         class Views:
             def __init__(self, store: Store):
                 self.store = store
        +    async def show(self, key):
        +        if self.store.get(key) is None: return  <- major
        +    async def list(self, key):
        +        for row in self.store.get(key): print(row)  <- major
        +    async def label(self, key):
        +        return f"{self.store.get(key)}"  <- major
        +    async def both(self, key):
        +        first, second = self.store.get(key), self.store.get(1)
        +        task = create_task(self.store.get(key))
        +        return await first, await second, await task
    """},
    javascript={"users.js": "exports.find = async (id) => id;", "routes.js": """
         const users = require("./users");
        +async function show(request, response) {
        +  const user = users.find(request.id);  <- major
        +  if (!user) return response.end();
        +}
        +const send = (response) => response.json(users.find(1));  <- major
        +const name = async () => fetch("/a").json();  <- major
        +const known = (ids) => ids.filter(users.find);  <- minor
        +let cached;
        +function load() { if (!cached) cached = users.find(1); return cached; }
    """},
)  # fmt: skip
def test_missing_await(files):
    assert_marked("missing-await", files)


@cases(
    through_the_package={
        "shop/__init__.py": "from shop.cart import Cart\nVERSION = 1",
        "shop/cart.py": "+from shop import VERSION  <- major\n class Cart: pass",
    },
    defined_in_time={
        "shop/__init__.py": "VERSION = 1\nfrom shop.cart import Cart",
        "shop/cart.py": "+from shop import VERSION\n class Cart: pass",
    },
    three_modules_reported_once={
        "a.py": "+from b import B  <- major\n class A: pass",
        "b.py": "+from c import (\n+    C,\n+)\n class B: pass",
        "c.py": "from a import A\nclass C: pass",
    },
    decorator={
        "web/__init__.py": "from . import app",
        "web/app.py": "+import web.views  <- major\n server = make()",
        "web/views.py": "from . import app\n@app.server.route\ndef home(): pass",
    },
    caught={
        "a.py": "+from b import B\n class A: pass",
        "b.py": "try:\n    from a import A\nexcept ImportError:\n    A = None\nclass B: pass",
    },
    already_failing={
        "a.py": "-from b import B\n+from b import B, C\n class A: pass",
        "b.py": "from a import A\nclass B: pass\nclass C: pass",
    },
    go_three_packages={
        **GO_MOD,
        "a/one.go": 'package a\nimport (\n\t"fmt"\n\tbee "example.test/shop/b"\n)',
        "b/b.go": 'package b\nimport _ "example.test/shop/c"',
        "c/c.go": ' package c\n import (\n+\t"example.test/shop/a"  <- major\n )',
    },
    go_tests_and_generators={
        **GO_MOD,
        "a/a_test.go": 'package a_test\nimport "example.test/shop/b"',
        "a/make.go": '//go:build ignore\n\npackage main\nimport "example.test/shop/b"',
        "a/a.go": "package a",
        "b/b.go": ' package b\n+import "example.test/shop/a"',
    },
    javascript_used_later={
        "a.js": '+import { b } from "./b.js";\n export const a = () => b();',
        "b.js": 'import { a } from "./a.js";\nexport const b = () => a();',
    },
    javascript_constants={
        "a.js": '+import { B } from "./b.js";  <- major\n+export const A = B + 1;',
        "b.js": 'import { A } from "./a.js";\nexport const B = A * 2;',
    },
)  # fmt: skip
def test_import_cycle(files):
    assert_marked("import-cycle", files)


@cases(
    typescript_enum={"kind.ts": " export enum Kind {\n   Flat,\n   House,\n+  Boat,  <- minor\n }", "rent.ts": """
        import { Kind } from "./kind";
        export function rent(home: { kind: Kind }) {
          switch (home.kind) {
            case Kind.Flat: return 1;
            case Kind.House: return 2;
            default: throw new Error("unknown");
          }
        }
    """},
    java_default_shares_a_case={"Kind.java": """
         enum Kind {
             FLAT, HOUSE,
        +    BOAT;
             static int rent(Kind kind) { switch (kind) { case FLAT: return 1; case HOUSE: default: return 2; } }
         }
    """},
    java_this={"Kind.java": """
         enum Kind {
             FLAT, HOUSE,
        +    BOAT;  <- minor
             int rent() { switch (this) { case FLAT: return 1; case HOUSE: return 2; } throw new Error(); }
         }
    """},
    java_other_enum={"Kind.java": " enum Kind {\n     FLAT, HOUSE,\n+    BOAT\n }", "Roof.java": """
        enum Roof { FLAT, HOUSE; static void build(Roof roof) { switch (roof) { case FLAT: case HOUSE: } } }
    """},
    go_other_package={**GO_MOD, "home/kind.go": """
         package home
         type Kind string
         const (
             Flat Kind = "flat"
             House Kind = "house"
        +    Boat Kind = "boat"  <- minor
         )
    """, "rent.go": """
        package shop
        import "example.test/shop/home"
        func rent(kind home.Kind) int {
            switch kind {
            case home.Flat:
                return 1
            case home.House:
                return 2
            }
            return 0
        }
    """},
    handled_in_the_same_change={"kind.py": """
         from enum import Enum
         class Kind(Enum):
             FLAT = 1
             HOUSE = 2
        +    BOAT = 3
         def rent(kind):
             if kind == Kind.FLAT: return 1
        -    if kind == Kind.HOUSE: return 2
        +    if kind in (Kind.HOUSE, Kind.BOAT): return 2
             raise ValueError(kind)
    """},
)  # fmt: skip
def test_unhandled_enum_member(files):
    assert_marked("unhandled-enum-member", files)


@cases(
    go={**GO_MOD, "web.go": """
         package shop
         import ("net/http"; "slices"; "sync")
        +func serve(request *http.Request, codes []string) {
        +    id := request.PathValue("id")  <- minor
        +    var group sync.WaitGroup
        +    group.Go(nil)  <- minor
        +    slices.Sort(slices.Concat(codes))  <- minor
        +}
    """},
    go_build_constraint={**GO_MOD, "loop.go": "+//go:build go1.22\n+\n+package shop\n+func loop() { for range 3 {} }"},
    go_raised_together={"go.mod": " module a\n-go 1.21\n+go 1.22",
                        "loop.go": "+package a\n+func loop() { for range 3 {} }"},
    maven_parent={
        "pom.xml": "<project><properties><jdk>1.8</jdk></properties><!-- <release>21</release> --></project>",
        "core/pom.xml": "<project><configuration><source>${jdk}</source></configuration></project>",
        f"core/{JAVA}/Cart.java": """
             import java.util.*;
             class Cart {
            +    Object none = List.of();  <- minor
            +    boolean isBlank(String code) {
            +        var size = 1;  <- major
            +        return code.trim().isBlank();  <- minor
            +    }
             }
        """,
    },
    gradle_toolchain={
        "build.gradle.kts": "plugins { java }\njava { toolchain { languageVersion.set(JavaLanguageVersion.of(17)) } }",
        f"{JAVA}/Cart.java": """
             class Cart {
            +    record Row() {}
            +    int size(Object row) { return switch (row) { case String code -> 1; default -> 0; }; }  <- major
             }
        """,
    },
    maven_unknown_property={
        "pom.xml": "<project><release>${inherited}</release><source>8</source></project>",
        f"{JAVA}/Row.java": "+record Row() {}",
    },
    node={"package.json": '{"engines": {"node": "^14.17 || >=16"}}', "rows.js": """
         const lodash = require("lodash");
        +let rows = lodash.findLast([]) ?? Object.fromEntries([]);
        +rows ??= [];  <- major
        +rows = Object.groupBy(rows);  <- minor
        +rows = structuredClone(rows);  <- minor
    """},
)  # fmt: skip
def test_needs_newer_runtime(files):
    assert_marked("needs-newer-runtime", files)
