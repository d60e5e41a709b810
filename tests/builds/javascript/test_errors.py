import random
from urllib.parse import quote

from reviewlab.builds.javascript.errors import find_places, read_message, tidy_trace


def test_a_trace_gives_the_projects_frames_in_order_however_they_are_written():
    forms = ("{}:{}:7", "Object.<anonymous> ({}:{}:7)", "async run (file://{}?v=1:{}:7)", "\x1b[2mf ({}:{}:7)\x1b[0m")
    foreign = ("node:internal/timers:5:1", "f (/p/node_modules/a/b.js:1:1)", "new Promise (<anonymous>)")
    for seed in range(50):
        pick = random.Random(seed).choice
        places = [(pick(["/p/a.js", "/p/b c/d.test.tsx", "/p/app/[id]/é.mjs"]), pick(range(1, 999))) for _ in range(4)]
        frames = []
        for path, line in places:
            form = pick(forms)
            frames += [form.format(quote(path) if "file:" in form else path, line), pick(foreign)]
        trace = tidy_trace("Error: at a.js:1:1\nmore\n" + "".join(f"    at {frame}\n" for frame in frames))
        assert (find_places(trace), read_message(trace)) == (places, "Error: at a.js:1:1\nmore")
