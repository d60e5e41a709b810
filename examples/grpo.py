"""Trains a language model in an environment with TRL's GRPO trainer. It needs the trl extra.

    python examples/grpo.py
    python examples/grpo.py --model Qwen/Qwen3-4B --tools --steps 500 --turns 12 --tokens 4096

With no arguments it takes two steps with a 135M model, which a CPU can do. That proves wiring, not learning.
"""

import argparse
import json

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from reviewlab.envs.adapters.trl import DebugTools, ReviewTools, Rollouts, episode_score, task_rows

GROUP = 4
REPORTED = ("step", "reward", "reward_std", "solved", "invalid_actions", "grad_norm")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--env", choices=("review", "debug"), default="review")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--tools", action="store_true", help="let the model call tools, if its chat template has them")
parser.add_argument("--steps", type=int, default=2)
parser.add_argument("--turns", type=int, default=2, help="actions in an episode")
parser.add_argument("--tokens", type=int, default=320, help="tokens in an episode, the environment's included")
parser.add_argument("-o", "--output", default="grpo-output", help="where the trained model is saved")
given = parser.parse_args()

if given.tools:
    wiring = {"environment_factory": ReviewTools if given.env == "review" else DebugTools}
else:
    rollouts = Rollouts(given.env, max_turns=given.turns, action_tokens=given.tokens // 10)
    wiring = {"rollout_func": rollouts, "reward_funcs": episode_score}

trainer = GRPOTrainer(
    model=given.model,
    train_dataset=Dataset.from_list(task_rows(given.env, "train")),
    args=GRPOConfig(
        output_dir=given.output,
        max_steps=given.steps,
        num_generations=GROUP,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=GROUP,
        max_completion_length=given.tokens,
        max_tool_calling_iterations=given.turns,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    ),
    **wiring,
)
trainer.train()
trainer.save_model()
for logged in trainer.state.log_history[:-1]:
    print(json.dumps({name: logged[name] for name in REPORTED if name in logged}))
