"""A pull request as the subject of a review, from a checkout where there is one and from the API where not."""
