"""What reviewlab keeps on disk, and where."""
