"""A person's judgement of each triplet: the questions, where the answers are kept, and the screen."""
