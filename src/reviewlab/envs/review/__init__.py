"""The review environment: read a change, comment on it and decide. See docs/review-environment.md."""

from reviewlab.envs.review.environment import ReviewEnvironment
from reviewlab.envs.review.models import ReviewAction, ReviewObservation, ReviewState
from reviewlab.envs.review.tasks import ReviewTasks

__all__ = ["ReviewAction", "ReviewEnvironment", "ReviewObservation", "ReviewState", "ReviewTasks"]
