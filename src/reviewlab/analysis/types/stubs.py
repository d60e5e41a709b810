"""Stubs for the commonest classes of a few libraries, for when there is no environment. All else is unknown."""

_HEAD = "from typing import Any as _Any\ndef __getattr__(name: str) -> _Any: ...\n"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "request")

_MODEL = (
    "__iter__ model_computed_fields model_config model_construct model_copy model_dump model_dump_json model_extra"
    " model_fields model_fields_set model_json_schema model_parametrized_name model_post_init model_rebuild"
    " model_validate model_validate_json model_validate_strings construct copy dict from_orm json parse_file parse_obj"
    " parse_raw schema schema_json update_forward_refs validate Config"
)
_RESPONSE = (
    "__enter__ __exit__ close content cookies elapsed encoding headers history is_redirect iter_lines links"
    " raise_for_status request status_code text url"
)
_OF_REQUESTS = "__iter__ apparent_encoding connection from_cache is_permanent_redirect iter_content next ok raw reason"
_OF_HTTPX = (
    "aclose aiter_bytes aiter_lines aiter_raw aiter_text aread charset_encoding default_encoding extensions"
    " has_redirect_location http_version is_client_error is_closed is_error is_informational is_server_error"
    " is_stream_consumed is_success iter_bytes iter_raw iter_text next_request num_bytes_downloaded read"
    " reason_phrase stream"
)


def write_stubs() -> dict[str, str]:
    """Each stub's text, by file name."""
    httpx = _write_client("HttpxResponse", _OF_HTTPX, "Client") + _write_session(
        "HttpxResponse", "AsyncClient", "async "
    )
    return {
        "pydantic.pyi": _HEAD + _write_class("BaseModel", _MODEL, "__init__"),
        "requests.pyi": _write_client("RequestsResponse", _OF_REQUESTS, "Session"),
        "httpx.pyi": httpx,
    }


def _write_class(name: str, members: str, method: str) -> str:
    header = f"class {name}:\n    def {method}(self, *args, **options) -> _Any: ...\n"
    return header + "".join(f"    {member}: _Any\n" for member in members.split())


def _write_client(response: str, members: str, session: str) -> str:
    functions = "".join(f"def {verb}(*args, **options) -> {response}: ...\n" for verb in _VERBS)
    return (
        _HEAD + _write_class(response, f"{_RESPONSE} {members}", "json") + functions + _write_session(response, session)
    )


def _write_session(response: str, name: str, modifier: str = "") -> str:
    methods = [f"{verb}(self, *args, **options) -> {response}" for verb in _VERBS]
    methods.append(f"__{'a' if modifier else ''}enter__(self) -> {name}")
    return f"class {name}(_Any):\n" + "".join(f"    {modifier}def {method}: ...\n" for method in methods)
