import re
from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.core.change import Change
from reviewlab.core.finding import Evidence
from reviewlab.core.project import TextTree
from reviewlab.core.text import printable
from reviewlab.engine.reviewers.model.batch import PromptContext
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS, PanelOptions
from reviewlab.engine.reviewers.model.packing import pack
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.reviewer import ModelReviewer
from reviewlab.llm.options import ModelOptions
from reviewlab.retrieval.gather import Piece
from reviewlab.retrieval.lookups import CodeBrowser
from reviewlab.settings.schema import Providers, Settings

line = st.builds(str.__mul__, st.text("ab 1(|é😀\x0c", max_size=12), st.sampled_from([1, 1, 5, 400]))
text = st.lists(line, max_size=25).map(lambda lines: "".join(f"{line}\n" for line in lines))
paths = st.sampled_from([f"{folder}{name}" for folder in ("", "a/", "a/b/") for name in ("x.py", "test_x.py", "y.md")])
changes = st.dictionaries(paths, st.tuples(st.none() | text, st.none() | text), max_size=5).map(Change.from_texts)


def listings(change):
    return {file.path: Listing(file) for file in change.files}


def lines_sent(prompts):
    sent = defaultdict(str)
    for prompt in prompts:
        for section in prompt.split('\n# File "')[1:]:
            for mark, number, content in re.findall(r"^([+-])(\d+)\|(.*)", section, re.MULTILINE):
                sent[section.partition('"')[0], mark, int(number)] += content
    return sent


@settings(max_examples=60)
@given(changes, text, st.integers(4000, 40_000), st.sampled_from(list(EFFORTS)))
def test_every_changed_line_is_sent_once_within_the_context(change, extra, context, effort):
    evidence = {
        file.path: [
            Piece(Evidence("body", file.path, 1, 25), "body", 1, range(1, 26)),
            *(Piece(Evidence("caller", f"{n}.py", 1, 25, extra), "caller", 0.5, range(1, 26)) for n in range(5)),
        ]
        for file in change.files
    }
    instructions = {file.path: [Evidence(file.path, text=extra)] for file in change.files}
    chosen = Settings(models=Providers(openai=ModelOptions(context_tokens=context)))
    pool = ModelPool(["openai:m"], chosen, PanelOptions(effort=effort, cache=False))
    client = pool.clients["openai:m"]
    browser = CodeBrowser(TextTree({}), bool)
    reviewer = ModelReviewer(client, pool, PromptContext(listings(change), extra, evidence, instructions, browser))
    questions = [reviewer.begin(task).question for task in reviewer.plan()]
    changed = {
        (file.path, mark, number): printable(content)
        for file in change.files
        for mark, lines in (("+", file.added), ("-", file.removed))
        for number, content in lines.items()
    }
    assert lines_sent(f"\n{question.prompt}" for question in questions) == changed
    assert all(client.input_tokens(question) + client.model.output_tokens <= context for question in questions)


def groups(sizes):
    change = Change.from_texts({path: (None, "x = 1\n" * size) for path, size in sizes.items()})
    return {tuple(part.path for part in group) for group in pack(listings(change).values(), 1000)}


@given(st.lists(st.integers(1, 40), min_size=2, max_size=30), st.data())
def test_a_file_that_grows_disturbs_only_its_own_group(lengths, data):
    sizes = {f"folder{at % 3}/file{at}.py": length for at, length in enumerate(lengths)}
    grown = data.draw(st.sampled_from(sorted(sizes)))
    assert {group for group in groups(sizes) if grown not in group} <= groups(sizes | {grown: sizes[grown] + 30})


def test_a_test_goes_with_the_code_that_it_tests():
    sizes = dict.fromkeys(["src/a.py", "src/b.py", "tests/test_a.py", "tests/test_b.py"], 40)
    assert groups(sizes) == {("src/a.py", "tests/test_a.py"), ("src/b.py", "tests/test_b.py")}
