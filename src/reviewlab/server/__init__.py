"""`reviewlab serve`: the web UI, its API, and both environments over OpenEnv."""
