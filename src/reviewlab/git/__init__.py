"""Everything that runs git. Its flags are pinned, so that no user's settings change what is read."""
