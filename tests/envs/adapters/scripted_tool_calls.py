"""One step of TRL's trainer over the tools. A tiny model calls no tool, so its turns are scripted."""

import json
from itertools import cycle

from datasets import Dataset
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from reviewlab.envs.adapters.trl import DebugTools, ReviewTools, task_rows

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class ScriptedTrainer(GRPOTrainer):
    def _generate_single_turn(self, prompt_ids, *_, **__):
        replies = []
        for prompt, decision in zip(prompt_ids, cycle(["approve", "reject"])):
            call = json.dumps({"name": "decide", "arguments": {"decision": decision}})
            text = (
                "Done." if "The episode is over." in tokenizer.decode(prompt) else f"<tool_call>\n{call}\n</tool_call>"
            )
            replies.append(tokenizer.encode(text + tokenizer.eos_token))
        return replies, None, None


tokenizer = AutoTokenizer.from_pretrained(MODEL)
tokenizer.chat_template = qwen2_5_chat_template
debugging = DebugTools()
tokenizer.apply_chat_template([{"role": "user", "content": ""}], tools=[debugging.analyze, debugging.fix])
trainer = ScriptedTrainer(
    model=AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(MODEL, num_hidden_layers=1, dtype="float32")),
    processing_class=tokenizer,
    train_dataset=Dataset.from_list([row for row in task_rows("review", None) if row["task_id"] == "easy_auth_001"]),
    environment_factory=ReviewTools,
    args=GRPOConfig(
        max_steps=1, num_generations=2, per_device_train_batch_size=2, bf16=False, logging_steps=1, report_to="none"
    ),
)
trainer.train()
print(json.dumps(trainer.state.log_history[0]))
