"""Source code as one language-neutral tree. Only this package knows tree-sitter."""
