"""What the rules about lost protection share: a function's conditions, and what became of them."""
