"""Episodes of several turns for `rollout_func`. The model writes each action as JSON, so it needs no tool calling."""

import json
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from reviewlab.envs.adapters.trl.tools import TaskFile, TextEpisode

# Prefilled at the start of each turn. Without it a small model never finds the format, and learns nothing.
_PREFILL = '{"action_type": "'
_PLACEHOLDER = "<<reply>>"
if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge

_ACTION_EXAMPLES = {
    "review": """\
{"action_type": "inspect_diff", "path": "$path"}
{"action_type": "inspect_file", "path": "$path"}
{"action_type": "search", "text": "WORD"}
{"action_type": "comment", "path": "$path", "line": 12, "category": "bug", "text": "WHAT IS WRONG"}
{"action_type": "comment", "path": "$path", "line": 12, "text": "WHAT IS WRONG", "replacement": "THE RIGHT LINE"}
{"action_type": "approve"}
{"action_type": "reject"}
{"action_type": "escalate"}""",
    "repository": """\
{"action_type": "analyze"}
{"action_type": "view", "path": "FILE OR FOLDER", "line": 1}
{"action_type": "search", "text": "WORD"}
{"action_type": "edit", "path": "FILE", "old_text": "EXACT TEXT", "new_text": "THE RIGHT TEXT"}
{"action_type": "run", "command": "A SHELL COMMAND"}
{"action_type": "test"}
{"action_type": "submit"}""",
    "function": """\
{"action_type": "analyze"}
{"action_type": "test", "code": "THE WHOLE PROGRAM"}
{"action_type": "fix", "code": "THE WHOLE PROGRAM"}
{"action_type": "submit"}""",
}


@dataclass
class _TokenRollout:
    """The tokens of an episode. `env_mask` is 1 for the model's tokens in `completion`, and 0 for the environment's."""

    episode: TextEpisode
    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    env_mask: list[int] = field(default_factory=list)

    def extend(self, tokens: list[int], *, by_model: bool) -> None:
        self.completion += tokens
        self.env_mask += [int(by_model)] * len(tokens)


@dataclass(frozen=True)
class Rollouts:
    """A `rollout_func` for `GRPOTrainer`, to use with `episode_score` as the reward and `task_rows` as the data set.

    An episode is cut off after `max_turns`, or when the next turn would pass the trainer's `max_completion_length`.
    """

    environment: str = "review"
    tasks: TaskFile = None
    max_turns: int = 12
    action_tokens: int = 256
    judge: "Judge | str | None" = None

    def __call__(self, prompts: list[list[dict[str, Any]]], trainer: Any) -> dict[str, Any]:
        """Plays one episode for each prompt. TRL has already repeated each prompt for its group."""
        with ExitStack() as stack:
            episodes = (
                TextEpisode(self.environment, self.tasks, prompt[-1]["task_id"], self.judge) for prompt in prompts
            )
            return self._play([stack.enter_context(closing(episode)) for episode in episodes], trainer)

    def _play(self, episodes: list[TextEpisode], trainer: Any) -> dict[str, Any]:
        tokenizer = trainer.processing_class
        rollouts = active = [_begin(episode, tokenizer) for episode in episodes]
        token_limit = trainer.args.max_completion_length - self.action_tokens
        for turns_left in reversed(range(self.max_turns)):
            sequences = [rollout.prompt + rollout.completion for rollout in active]
            turns = zip(active, _generate(trainer, sequences, self.action_tokens), strict=True)
            limit = token_limit if turns_left else 0
            active = [rollout for rollout, reply in turns if _play_turn(rollout, reply, tokenizer, limit)]
            if not active:
                break
        final_infos = [rollout.episode.finish() for rollout in rollouts]
        return {
            "prompt_ids": [rollout.prompt for rollout in rollouts],
            "completion_ids": [rollout.completion for rollout in rollouts],
            "env_mask": [rollout.env_mask for rollout in rollouts],
            "logprobs": None,
            "score": [info["score"] for info in final_infos],
            "solved": [bool(info["solved"]) for info in final_infos],
            "invalid_share": [rollout.episode.invalid / rollout.episode.actions for rollout in rollouts],
        }


def _begin(episode: TextEpisode, tokenizer: Any) -> _TokenRollout:
    examples = _ACTION_EXAMPLES[episode.kind].replace("$path", episode.first_path)
    text = f"{episode.prompt}\n\nAnswer with one action, in one of these forms:\n{examples}"
    return _TokenRollout(episode, tokenizer.encode(_render_chat(tokenizer, text), add_special_tokens=False))


def episode_score(
    score: list[float], solved: list[bool], invalid_share: list[float], log_metric: Any, **_: Any
) -> list[float]:
    """The reward function for `Rollouts`. It logs the solve rate and the share of invalid actions beside the reward."""
    log_metric("solved", sum(solved) / len(solved))
    log_metric("invalid_actions", sum(invalid_share) / len(invalid_share))
    return score


def _play_turn(rollout: _TokenRollout, reply: list[int], tokenizer: Any, token_limit: int) -> bool:
    """Takes the model's turn, and says whether another follows."""
    rollout.extend(reply, by_model=True)
    result = rollout.episode.act(_parse_action(_PREFILL + tokenizer.decode(reply, skip_special_tokens=True)))
    # Tokens are only ever appended. Rendering the whole chat again could split the model's own text differently.
    after_reply = _render_chat(tokenizer, "", _PLACEHOLDER, result).partition(_PLACEHOLDER)[2]
    between = tokenizer.encode(after_reply, add_special_tokens=False)
    if reply[-1] == between[0]:  # the end of its turn
        between = between[1:]
    continues = not rollout.episode.done and len(rollout.completion) + len(between) <= token_limit
    if continues:
        rollout.extend(between, by_model=False)
    return continues


def _parse_action(reply: str) -> dict[str, Any]:
    """Parses the JSON object that starts a reply. Anything else gives an empty action, which is invalid."""
    try:
        return dict(json.JSONDecoder(strict=False).raw_decode(reply)[0])
    except (ValueError, RecursionError):
        return {}


def _render_chat(tokenizer: Any, *texts: str) -> str:
    messages = [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]
    return f"{tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)}{_PREFILL}"


def _generate(trainer: Any, sequences: list[list[int]], max_tokens: int) -> list[list[int]]:
    """Samples as the trainer would, since the loss assumes that."""
    from trl.models import unwrap_model_for_generation

    config = deepcopy(trainer.generation_config)
    config.max_new_tokens = max_tokens
    batch = trainer.processing_class.pad({"input_ids": sequences}, padding_side="left", return_tensors="pt")
    with unwrap_model_for_generation(
        trainer.model_wrapped, trainer.accelerator, generation_kwargs=trainer.generation_kwargs
    ) as model:
        generated = model.generate(**batch.to(trainer.accelerator.device), generation_config=config)
    replies = generated[:, batch["input_ids"].shape[1] :].tolist()
    ends = (
        next((index for index, token in enumerate(reply) if token in trainer.eos_token_ids), len(reply))
        for reply in replies
    )
    return [reply[: end + 1] for reply, end in zip(replies, ends, strict=True)]
