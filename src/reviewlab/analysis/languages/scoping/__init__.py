"""Each language family's rules for scopes, classes and modules. `analysis.symbols` loads one at its first use."""
