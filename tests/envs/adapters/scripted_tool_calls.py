"""One step of TRL's trainer over the tools. A tiny model calls no tool, so its turns are scripted.

It reviews, or else debugs the repository task in the file that it is given.
"""

import json
import sys
from functools import partial
from itertools import cycle

from datasets import Dataset
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from reviewlab.envs.adapters.trl import DebugTools, ReviewTools, task_rows

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

if files := sys.argv[1:]:
    rows, factory = task_rows("debug", None, files[0]), partial(DebugTools, tasks=files[0])
    edit = {"path": "shop/cart.py", "old_text": "prices[1:]"}
    plays = [[("edit", edit | {"new_text": text}), ("submit", {})] for text in ("prices", "prices[2:]")]
else:
    rows, factory = [row for row in task_rows("review", None) if row["task_id"] == "easy_auth_001"], ReviewTools
    plays = [[("decide", {"decision": decision})] for decision in ("approve", "reject")]


class ScriptedTrainer(GRPOTrainer):
    def _generate_single_turn(self, prompt_ids, *_, **__):
        replies = []
        for prompt, play in zip(prompt_ids, cycle(plays)):
            calls = (json.dumps({"name": name, "arguments": arguments}) for name, arguments in play)
            text = "\n".join(f"<tool_call>\n{call}\n</tool_call>" for call in calls)
            text = "Done." if "The episode is over." in tokenizer.decode(prompt) else text
            replies.append(tokenizer.encode(text + tokenizer.eos_token))
        return replies, None, None


tokenizer = AutoTokenizer.from_pretrained(MODEL)
tokenizer.chat_template = qwen2_5_chat_template
debugging = DebugTools()
tokenizer.apply_chat_template([{"role": "user", "content": ""}], tools=[debugging.analyze, debugging.fix])
trainer = ScriptedTrainer(
    model=AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(MODEL, num_hidden_layers=1, dtype="float32")),
    processing_class=tokenizer,
    train_dataset=Dataset.from_list(rows),
    environment_factory=factory,
    args=GRPOConfig(
        max_steps=1, num_generations=2, per_device_train_batch_size=2, bf16=False, logging_steps=1, report_to="none"
    ),
)
trainer.train()
print(json.dumps(trainer.state.log_history[0]))
