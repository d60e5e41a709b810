"""Review triplets (submitted code, a comment on it, the revised code) in the formats of the CRAB benchmark."""
