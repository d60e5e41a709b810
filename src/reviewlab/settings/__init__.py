"""Settings: what they are, how a file of them is checked, and which file may say what."""
