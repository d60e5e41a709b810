"""The reviewer `classifier:MODEL`, for models that were tuned to answer about one hunk at a time."""
