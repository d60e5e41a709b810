"""Episodes of several turns for `rollout_func`. The model writes each action as JSON, so it needs no tool calling."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from reviewlab.envs.adapters.trl.episode import TaskFile, TextEpisode

# Written for the model at the start of each turn. Without it a small one never finds the format, and learns nothing.
_LEAD = '{"action_type": "'
_MARK = "<<reply>>"
_FORMS = {
    "review": """\
{"action_type": "inspect_diff", "path": "$path"}
{"action_type": "inspect_file", "path": "$path"}
{"action_type": "search", "text": "WORD"}
{"action_type": "comment", "path": "$path", "line": 12, "category": "bug", "text": "WHAT IS WRONG"}
{"action_type": "approve"}
{"action_type": "reject"}
{"action_type": "escalate"}""",
    "debug": """\
{"action_type": "analyze"}
{"action_type": "test", "code": "THE WHOLE PROGRAM"}
{"action_type": "fix", "code": "THE WHOLE PROGRAM"}
{"action_type": "submit"}""",
}


@dataclass
class _Rollout:
    """`written` is 1 for each token of `completion` that the model chose, and 0 for the environment's."""

    episode: TextEpisode
    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    written: list[int] = field(default_factory=list)

    def extend(self, tokens: list[int], *, by_model: bool) -> None:
        self.completion += tokens
        self.written += [int(by_model)] * len(tokens)


@dataclass(frozen=True)
class Rollouts:
    """Pass one as `rollout_func`, with `episode_score` as the reward and `task_rows` as the data set.

    An episode is cut off after `max_turns`, or when the next turn would pass the trainer's `max_completion_length`.
    """

    environment: str = "review"
    tasks: TaskFile = None
    max_turns: int = 12
    action_tokens: int = 256

    def __call__(self, prompts: list[list[dict[str, Any]]], trainer: Any) -> dict[str, Any]:
        """TRL has already repeated each prompt for its group, so there is one rollout for each."""
        tokenizer = trainer.processing_class
        rollouts = playing = [self._begin(prompt[-1]["task_id"], tokenizer) for prompt in prompts]
        room = trainer.args.max_completion_length - self.action_tokens
        for turns_left in reversed(range(self.max_turns)):
            replies = _generate(trainer, [each.prompt + each.completion for each in playing], self.action_tokens)
            turns = zip(playing, replies, strict=True)
            if not (playing := [x for x, reply in turns if _play(x, reply, tokenizer, room if turns_left else 0)]):
                break
        endings = [each.episode.finish() for each in rollouts]
        return {
            "prompt_ids": [each.prompt for each in rollouts],
            "completion_ids": [each.completion for each in rollouts],
            "env_mask": [each.written for each in rollouts],
            "logprobs": None,
            "score": [each["score"] for each in endings],
            "solved": [bool(each["solved"]) for each in endings],
            "invalid_share": [each.episode.invalid / each.episode.actions for each in rollouts],
        }

    def _begin(self, task_id: str, tokenizer: Any) -> _Rollout:
        episode = TextEpisode(self.environment, self.tasks, task_id)
        forms = _FORMS[self.environment].replace("$path", episode.first_path)
        text = f"{episode.opening}\n\nAnswer with one action, in one of these forms:\n{forms}"
        return _Rollout(episode, _tokens(tokenizer, _chat(tokenizer, text)))


def episode_score(
    score: list[float], solved: list[bool], invalid_share: list[float], log_metric: Any, **_: Any
) -> list[float]:
    """The reward function for `Rollouts`. It logs the solve rate and the share of invalid actions beside the reward."""
    log_metric("solved", sum(solved) / len(solved))
    log_metric("invalid_actions", sum(invalid_share) / len(invalid_share))
    return score


def _play(rollout: _Rollout, reply: list[int], tokenizer: Any, room: int) -> bool:
    """Takes the model's turn, and says whether another follows."""
    rollout.extend(reply, by_model=True)
    result = rollout.episode.act(_action_in(_LEAD + tokenizer.decode(reply, skip_special_tokens=True)))
    # Tokens are only ever appended. Rendering the whole chat again could split the model's own text differently.
    between = _tokens(tokenizer, _chat(tokenizer, "", _MARK, result).partition(_MARK)[2])
    if reply[-1] == between[0]:  # the end of its turn
        between = between[1:]
    goes_on = not rollout.episode.done and len(rollout.completion) + len(between) <= room
    if goes_on:
        rollout.extend(between, by_model=False)
    return goes_on


def _action_in(reply: str) -> dict[str, Any]:
    """Whatever follows the object is passed over. The environment refuses an empty one."""
    try:
        return dict(json.JSONDecoder(strict=False).raw_decode(reply)[0])
    except (ValueError, RecursionError):
        return {}


def _chat(tokenizer: Any, *texts: str) -> str:
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return f"{tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)}{_LEAD}"


def _tokens(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False))


def _generate(trainer: Any, sequences: list[list[int]], most_tokens: int) -> list[list[int]]:
    """Samples as the trainer would, since the loss assumes that."""
    from trl.models import unwrap_model_for_generation

    config = deepcopy(trainer.generation_config)
    config.max_new_tokens = most_tokens
    batch = trainer.processing_class.pad({"input_ids": sequences}, padding_side="left", return_tensors="pt")
    with unwrap_model_for_generation(
        trainer.model_wrapped, trainer.accelerator, generation_kwargs=trainer.generation_kwargs
    ) as model:
        generated = model.generate(**batch.to(trainer.accelerator.device), generation_config=config)
    replies = generated[:, batch["input_ids"].shape[1] :].tolist()
    ends = (next((at for at, token in enumerate(x) if token in trainer.eos_token_ids), len(x)) for x in replies)
    return [reply[: end + 1] for reply, end in zip(replies, ends, strict=True)]
