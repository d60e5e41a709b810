"""Go's releases. The library's names are from `api/go1.*.txt` in its distribution."""

import re

from reviewlab.analysis.languages import platform as p
from reviewlab.analysis.syntax.lowering import Source, field_text, part

_LIBRARY = {
    "1.16": "embed io/fs io.Discard,NopCloser,ReadAll os.CreateTemp,DirFS,MkdirTemp,ReadDir,ReadFile,WriteFile"
    " os/signal.NotifyContext path/filepath.WalkDir",
    "1.17": "math.MaxInt,MaxUint,MinInt time.UnixMicro,UnixMilli time.Time#UnixMicro,UnixMilli net/url.Values#Has",
    "1.18": "net/netip bytes.Cut strings.Clone,Cut reflect.Pointer,PointerTo sync.Mutex#TryLock",
    "1.19": "fmt.Append,Appendf,Appendln net/url.JoinPath net/url.URL#JoinPath net/http.MaxBytesError sort.Find"
    " sync/atomic.Bool,Int32,Int64,Pointer,Uint32,Uint64 time.Duration#Abs",
    "1.20": "bytes.Clone,CutPrefix,CutSuffix strings.CutPrefix,CutSuffix context.Cause,WithCancelCause errors.Join"
    " time.DateOnly,DateTime,TimeOnly time.Time#Compare path/filepath.IsLocal,SkipAll net/http.NewResponseController",
    "1.21": "cmp log/slog maps slices bytes.ContainsFunc strings.ContainsFunc errors.ErrUnsupported"
    " context.AfterFunc,WithDeadlineCause,WithTimeoutCause,WithoutCancel sync.OnceFunc,OnceValue,OnceValues",
    "1.22": "math/rand/v2 cmp.Or slices.Concat reflect.TypeFor database/sql.Null net/http.FileServerFS,ServeFileFS"
    " net/http.Request#PathValue,SetPathValue",
    "1.23": "iter unique maps.All,Collect,Insert,Keys,Values os.CopyFS net/http.ParseCookie,ParseSetCookie"
    " slices.All,AppendSeq,Backward,Chunk,Collect,Repeat,Sorted,SortedFunc,SortedStableFunc,Values sync.Map#Clear",
    "1.24": "weak crypto/hkdf crypto/pbkdf2 crypto/sha3 crypto/rand.Text log/slog.DiscardHandler os.OpenInRoot,OpenRoot"
    " bytes.FieldsFuncSeq,FieldsSeq,Lines,SplitAfterSeq,SplitSeq"
    " strings.FieldsFuncSeq,FieldsSeq,Lines,SplitAfterSeq,SplitSeq",
    "1.25": "testing/synctest log/slog.GroupAttrs net/http.NewCrossOriginProtection reflect.TypeAssert"
    " sync.WaitGroup#Go",
    "1.26": "errors.AsType log/slog.NewMultiHandler",
}
_INTEGER_RANGE = p.Feature("`range` over an integer", (1, 22))
_LITERALS = ("int_literal", "float_literal", "interpreted_string_literal", "composite_literal", "true", "false")


def _find_minimum(path: str, source: str, read: p.Read) -> p.Minimum | None:
    manifest, text = next(p.find_manifests(path, ("go.mod",), read), ("", ""))
    # A build constraint gives a file a release of its own.
    if re.search(r"(?m)^//(go:build| \+build) .*\b(go1\.|ignore)", source):
        return None
    found = re.search(r"(?m)^go[ \t]+(1\.\d{1,3})", text)
    return p.Minimum(p.parse_version(found[1]), manifest, p.count_lines(text, found.start())) if found else None


def _find_syntax(source: Source) -> p.Feature | None:
    if source.type == "type_parameter_list":
        return p.Feature("A type parameter", (1, 18))
    bound = source.child_by_field_name("right") if source.type == "range_clause" else None
    if bound and (bound.type == "int_literal" or field_text(bound, "function") in ("len", "cap", "int")):
        return _INTEGER_RANGE
    is_new = source.type == "call_expression" and field_text(source, "function") == "new"
    if is_new and part(source.child_by_field_name("arguments"), *_LITERALS, "call_expression", "binary_expression"):
        return p.Feature("`new` with a value", (1, 26))
    return None


PLATFORM = p.Platform(
    "Go",
    _find_minimum,
    _find_syntax,
    (1, 26),
    p.index_releases(_LIBRARY),
    builtins=p.index_releases({"1.21": "clear max min"}),
    iterables=dict.fromkeys(("int", "int32", "int64", "uint", "uint32", "uint64"), _INTEGER_RANGE),
)
