"""Asking a model one question: through an agent CLI or an OpenAI-compatible endpoint."""
