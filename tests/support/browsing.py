"""What a user does in a browser, done the same way in each."""


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def double_click(control):
    """The second click lands on whatever is then under the pointer."""
    page = control.page
    if page.context.browser.browser_type.name != "firefox":
        return control.dblclick(delay=50)
    # Over WebDriver BiDi, `dblclick` arrives as two first clicks.
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    control.click()
    return page.evaluate(
        """({x, y, width, height}) => document.elementFromPoint(x + width / 2, y + height / 2)
            .dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))""",
        box,
    )
