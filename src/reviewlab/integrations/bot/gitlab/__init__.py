"""The bot in a GitLab pipeline."""
