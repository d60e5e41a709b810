"""Short ways to use the Play view."""

from contextlib import contextmanager


def open_entry(page, name):
    """Its name may go on, as with `unsaved`."""
    page.get_by_role("button", name=name).click()


def steps_of(page):
    return page.get_by_role("region", name="Steps").get_by_role("listitem")


def type_at_end(page, text):
    page.get_by_role("textbox", name="Code").press("ControlOrMeta+End")
    page.keyboard.insert_text(text)


@contextmanager
def holding(page, route):
    """Holds the next request to `route` back until the block ends, so that the page is busy meanwhile."""
    held = []
    page.route(f"**/{route}?*", lambda request: held.append(request), times=1)
    with page.expect_request(f"**/{route}?*"):
        yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
