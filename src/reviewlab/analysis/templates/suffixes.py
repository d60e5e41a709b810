"""Which files are templates. Every review asks this, so it is apart from the code that reads them."""

from reviewlab.core.paths import suffix

_SUFFIXES = {
    "jinja": "j2 jinja jinja2 njk nunjucks swig twig peb djhtml", "mako": "mako mak", "ejs": "ejs", "pug": "pug jade",
    "handlebars": "hbs handlebars mustache hjs", "dust": "dust", "jsp": "jsp jspf jspx", "freemarker": "ftl ftlh",
    "go": "gohtml gotmpl", "vue": "vue", "svelte": "svelte", "bottle": "stpl", "blade": "blade",
    "": "html htm xhtml tpl tmpl",
}  # fmt: skip
# Empty where only the text can tell.
DIALECT_NAMES = {ending: name for name, endings in _SUFFIXES.items() for ending in endings.split()}


def is_template(path: str) -> bool:
    return suffix(path) in DIALECT_NAMES
