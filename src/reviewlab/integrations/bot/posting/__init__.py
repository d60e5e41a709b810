"""All that the bot writes to GitHub: one comment, one check run and, on request, inline comments."""
