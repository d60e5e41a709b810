"""Adapters of the environments for OpenEnv, Gymnasium and TRL. See docs/training.md."""
