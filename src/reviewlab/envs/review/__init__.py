"""The review environment: read a change, comment on it and decide. See docs/review-environment.md."""

from reviewlab.envs.review.environment import ReviewEnvironment
from reviewlab.envs.review.models import ReviewAction, ReviewObservation, ReviewState
from reviewlab.envs.review.tasks import ReviewTasks
from reviewlab.evals.cases.fix_tests import FixTests

__all__ = ["FixTests", "ReviewAction", "ReviewEnvironment", "ReviewObservation", "ReviewState", "ReviewTasks"]
