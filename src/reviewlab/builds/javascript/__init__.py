"""Jest, Vitest, Mocha and `node --test`, however a package manager or a script starts them."""
