import pytest

from reviewlab.envs.debug import DebugEnvironment
from tests.support.repository_tasks import make_task
from tests.support.samples import TOKEN
from tests.support.sandboxes import sandbox_or_skip

FILES = {
    "shop/long.py": "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(150)),
    "shop/windows.py": "\ufeffone = 1\r\ntwo = 2\r\n",
    "shop/legacy.py": "# coding: latin-1\nname = 'café'\nsize = 1\n".encode("latin-1"),
    "shop/Cart.java": "class Cart {\n    int size() { return 1; }\n}\n",
    "shop/template.py": "name = {% name %}\nsize = 1\n",
    "shop/keys.py": f'key = "{TOKEN}"\n',
    "shop/logo.png": b"\x89PNG\0\0\1\2\3\0",
    "shop/wide.txt": ("x" * 5000 + "needle\n") * 40,
    "more/test_kinds.py": (
        "import pytest\nclass TestGroup:\n    def test_one(self): pass\n    def test_two(self): pass\n"
        "@pytest.mark.parametrize('size', [1, 2, 3])\ndef test_sizes(size): pass\ndef test_sizes_again(): pass\n"
    ),
    ".env": "DB=hunter2\n",
}


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    sandbox_or_skip()
    return make_task(tmp_path_factory.mktemp("task"), FILES)


@pytest.fixture
def env(task):
    env = DebugEnvironment([task])
    env.reset()
    yield env
    env.close()


@pytest.fixture
def act(env):
    return lambda action_type, **fields: env.step({"action_type": action_type, **fields}).observation
