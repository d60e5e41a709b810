"""The limits on tokens and money. A call reserves the most that it can use before it is sent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.failures import CallFailed, Failure
from reviewlab.llm.model import Model
from reviewlab.llm.prices import Price

# For a model that states its cost only afterwards. It errs high, and the stated cost then takes its place.
ASSUMED_PRICE = Price(input=15, output=75)
_MIN_REPLY_TOKENS = 1000  # in tokens; a call with less room would only be cut short


@dataclass
class Reservation:
    """The budget held for one call. `used` replaces it when the call ends; unknown usage is charged in full."""

    price: Price
    input_tokens: int
    output_tokens: int
    used: Usage | None = None
    attempts: int = 1

    @property
    def charge(self) -> tuple[int, float]:
        used = self.used or Usage(input_tokens=None, output_tokens=None, cost_usd=None)
        read = self.attempts * self.input_tokens if used.input_tokens is None else used.input_tokens
        written = self.attempts * self.output_tokens if used.output_tokens is None else used.output_tokens
        return read + written, self.price.cost(read, written) if used.cost_usd is None else used.cost_usd


class Budget:
    """The token and cost limits that a review's models and threads share. After one refusal, it refuses all calls."""

    def __init__(self, max_tokens: int | None = None, max_cost: float | None = None, spent: float = 0) -> None:
        self._max_tokens, self._max_cost = max_tokens, max_cost
        self._tokens_left: float = max_tokens or inf
        self._cost_left = (max_cost or inf) - spent
        self._open_calls = 0
        self._refusal = ""
        self._changed = threading.Condition()
        self.is_limited = bool(max_tokens or max_cost)

    def admit(self, model: Model) -> None:
        """Raises if there is a cost limit and no way to know what this model costs."""
        if self._max_cost and model.is_live and model.price is None and not model.reports_cost:
            table = f'[models."{model.name}"]' if ":" in model.name else f"[models.{model.name}]"
            remedy = f"Set input-price and output-price under {table} in your settings, or use --max-tokens."
            raise ReviewlabError(f"--max-cost cannot be kept, since the price of {model.name} is not known", remedy)

    @contextmanager
    def reserve(self, model: Model, input_tokens: int, output_tokens: int) -> Iterator[Reservation]:
        """Reserves a call, after waiting for running calls to release what they did not use.

        Near the limit, it grants a shorter reply.
        """
        assumed = ASSUMED_PRICE if model.is_live else Price(0, 0)  # reading a saved reply spends nothing
        price = model.price.highest if model.price else assumed
        with self._changed:
            self._changed.wait_for(
                lambda: not self._open_calls or self._compute_max_output(price, input_tokens) >= output_tokens
            )
            granted = min(self._compute_max_output(price, input_tokens), output_tokens)
            if self._refusal or granted < min(_MIN_REPLY_TOKENS, output_tokens):
                lacks_tokens = self._max_cost is None or self._tokens_left < input_tokens + _MIN_REPLY_TOKENS
                limit = f"--max-tokens {self._max_tokens}" if lacks_tokens else f"--max-cost {self._max_cost:g}"
                self._refusal = self._refusal or f"another call could pass {limit}"
                raise CallFailed(Failure.OVER_BUDGET, self._refusal).for_user(model.name)
            reservation = Reservation(price, input_tokens, int(granted))
            tokens, cost = reservation.charge
            self._charge(tokens, cost, calls=1)
        try:
            yield reservation
        finally:
            with self._changed:
                self._charge(-tokens * reservation.attempts, -cost * reservation.attempts, calls=-1)
                self._charge(*reservation.charge, calls=0)
                self._changed.notify_all()

    def extend(self, reservation: Reservation) -> bool:
        """Reserves one more attempt at a call that is under way, if there is room for it."""
        price, read, written = reservation.price, reservation.input_tokens, reservation.output_tokens
        with self._changed:
            if has_room := self._compute_max_output(price, read) >= written:
                reservation.attempts += 1
                self._charge(read + written, price.cost(read, written), calls=0)
            return has_room

    def _charge(self, tokens: int, cost: float, calls: int) -> None:
        self._tokens_left -= tokens
        self._cost_left -= cost
        self._open_calls += calls

    def _compute_max_output(self, price: Price, input_tokens: int) -> float:
        """The longest reply that both limits allow."""
        if (money := self._cost_left - price.cost(input_tokens, 0)) < 0:
            return 0
        return min(self._tokens_left - input_tokens, money / price.cost(0, 1) if price.output else inf)
