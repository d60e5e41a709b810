"""`reviewlab serve`: the page, its API, and both environments over OpenEnv."""
