"""What a template prints, and whether it is escaped."""
