"""The bot on GitHub Actions."""
