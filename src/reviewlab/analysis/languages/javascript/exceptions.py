"""JavaScript's exceptions."""

from reviewlab.analysis.languages.exceptions import Exceptions

EXCEPTIONS = Exceptions(broad_errors=("Exception",), optional_binding=True)
