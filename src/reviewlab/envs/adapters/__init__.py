"""The environments as OpenEnv, Gymnasium and TRL want them. See docs/training.md."""
