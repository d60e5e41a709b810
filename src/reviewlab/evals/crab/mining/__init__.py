"""Mining triplets from GitHub: the code that was submitted, a reviewer's comment, and the code as revised."""
