"""The release that brought each piece of syntax or library, and the oldest release that a project says it runs on.

Each language family has a module here, under its own name, that defines `PLATFORM`.
"""
