"""The symbol layer: what each name means in one revision of a project. Start with `FileSymbols`, in `file.py`."""
