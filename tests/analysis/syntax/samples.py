"""Valid code in recent versions of each language, much of which the grammars do not know."""

JAVA_MEMBERS = [
    "static int count(Object @Nullable ... words) { return words.length; }",
    "static int count(String @A [] @B ... words) { return 0; }",
    "A(int size) {\n if (size < 1) { throw new Error(); }\n super(size);\n }",
    "A(int size) {\n var half = size / 2;\n this(half, half);\n }",
    "int f(T t) { return switch (t) {\n case T.One(int a) -> a;\n case T.Two(T.One(var b)) when b > 0 -> b;\n }; }",
    "int f(Object o) { return switch (o) {\n case Integer _, Long _ -> 1;\n default -> 0;\n }; }",
    "int f(Object o) { return switch (o) {\n case Integer _,\n Long _,\n Short _ -> 1;\n default -> 0;\n }; }",
    "int f(Object o) { return switch (o) {\n case final String s -> 1;\n case null, default -> 0;\n }; }",
    "boolean f(Object o) { return o instanceof java.util.Map.Entry<?, ?> e || o instanceof A.B(final int x); }",
    "Object f() { return new java.util.@A ArrayList<@B String>(); }",
    "void f() { java.util.function.Supplier<Object> s = @A Object::new; }",
    'String f() { return """\n  a " ( \\""" [\n  """ + \'(\' + "\\\\"; }',
    "void f(@A A this, int @B [] @C [] grid) { for (var _ : grid) { } }",
    "char quote = \\u0027(\\u0027; int f(String @A ... a) { return 1; }",
]
GO_STATEMENTS = [
    "p := new(8)",
    'p := new("a(" + name)',
    "p := Pool{Size: new(len(items) * 2), On: new(true), At: new(time.Now().Add(1))}",
    "p := new(int64(3))\n\tq := new(-1.5)\n\tr := new(&Pool{})",
    "p := new(func() int { return 1 }())",
    "type Set[T comparable] = map[T]struct{}",
    "s := `(\n\"` + string('\\'')",
    "make := func(a, b int) int { return a }\n\tmake(1, 2)",
]
TYPESCRIPT_STATEMENTS = [
    'export type * from "./shapes";',
    'export type * as shapes from "./shapes";',
    'import defer * as heavy from "./heavy";',
    'import source wasm from "./a.wasm";',
    'export { a } from "./a.json" with { type: "json" };',
    "interface Box<in T, out U, in out V> { take(t: T): U }",
    "class A { static accessor size = 1; declare readonly b: 1; accessor #c = 2 }",
    "abstract class A { abstract override readonly a: string; abstract accessor b: number }",
    "interface A {\n  a: 'x'\n  <T>(x: T): T\n  get?: string\n  new <T>(x: T): T\n  abstract: 1\n  in: 2\n}",
    'type A = import("./a", { with: { "resolution-mode": "import" } }).B<string>[];',
    'const a = f<typeof import("./a")>();',
    "type A<T> = T extends [infer U extends string, ...infer _] ? `a${U}(` : never;",
    "for (await using file of files) { using lock = take(file); }",
    "const f: <T>(x: T) => T = <T,>(x: T) => x; export type * from 'a';",
    "if (a) /[(']/.test(b); const c = d! / 2 + (e) / 3, g = `${`}`}\\${(`; export type * from 'a';",
    "const a = b?.<C.D>(e) << 1, f = g<<T>(h: T) => T>(); export type * from 'a';",
    "let unique: unique symbol, using = 1, satisfies = using;",
    "type A = [first?: string, ...rest: number[]]; type B = [symbol: string, any?: 1];",
]
JSX_ELEMENTS = [
    "<li>Fish & chips</li>",
    '<a href="/?a=1&b=2&c">Q&A: it\'s (1 of 2, "R&D</a>',
    "<p>1) a && b // c /* d {items.map((item) => <b key={item}>{item} & `</b>)}</p>",
    '<><A.B x:y="\\" {...rest} /* ( */ icon=<i /> />&</>',
    "<b>(a & b</b>",
]
PYTHON_STATEMENTS = [
    "flat = [*row for row in rows]",
    "merged = {**part for part in parts}",
    "type Pair[T = int, *Ts = *tuple[int], **P = ...] = tuple[T, T]",
    "def first[T: str = str](items: list[T]): pass",
    'page = t"<b>{name!r:>{width}}</b>"',
    "try: pass\n    except* (KeyError, OSError): pass",
]

# Each has a slot for a sample, and then a function `last` that ends in `return check(value)`.
_JAVA = "class A {\n%s\nint last(int value) {\n  return check(value);\n}\n}\n"
_GO = "package a\nfunc last(value int) int {\n\t%s\n\treturn check(value)\n}\n"
_SCRIPT = "%s\nfunction last(value) {\n  return check(value);\n}\n"
VALID = [
    *(("A.java", _JAVA % member) for member in JAVA_MEMBERS),
    ("A.java", "import module java.base;\nint last(int value) {\n  return check(value);\n}\n"),
    *(("a.go", _GO % statement) for statement in GO_STATEMENTS),
    *((path, _SCRIPT % sample) for sample in TYPESCRIPT_STATEMENTS for path in ("a.ts", "a.tsx")),
    *((path, _SCRIPT % f"const a = {sample};") for sample in JSX_ELEMENTS for path in ("a.jsx", "a.tsx")),
    ("a.py", "lazy import json\nlazy from os import path\ndef last(value):\n    return check(value)\n"),
    *(("a.py", f"def last(value):\n    {sample}\n    return check(value)\n") for sample in PYTHON_STATEMENTS),
]
