"""Take one step of TRL's GRPO on Dandelions, which the model plays by calling the text env's one tool.

Needs trl and torch. Run: python examples/integrations/trl_grpo.py
It shows only the wiring: to fit a CPU, a tiny model gets room for one move, and then its game counts as
forfeited. To train in earnest, take a model that was tuned to call tools, with its own chat template, and
raise `max_completion_length` to hold a whole game: about 5,000 tokens, plus the model's thinking.
"""

import functools
import tempfile

from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from meadowgym import envs

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
text_env = functools.partial(envs.text, "dandelions", opponent="greedy", adviser="value", tool=True)


def conversation():
    """So small a model calls a tool only if it has just seen how."""
    env = text_env()
    env.reset(seed=1000)
    call = {"type": "function", "function": {"name": "play", "arguments": {"reply": env.moves[0]}}}
    return [
        {"role": "user", "content": env.prompt[env.prompt.index("## Legal moves") :]},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "user", "content": ""},  # TRL adds what `reset` returns: the rules and the first position
    ]


def main(steps=1, generations=4):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = qwen2_5_chat_template  # SmolLM2's own has no tool calls
    prompt = conversation()
    # A row goes to `reset`, so all the games of a group have the same deal.
    dataset = Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in range(100)])
    with tempfile.TemporaryDirectory() as folder:
        settings = GRPOConfig(
            folder,
            max_steps=steps,
            num_generations=generations,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=generations,
            max_completion_length=48,  # the tool's results count too
            temperature=1.0,
            use_cpu=True,
            bf16=False,
            activation_checkpointing=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        )
        trainer = GRPOTrainer(
            MODEL,
            args=settings,
            train_dataset=dataset,
            processing_class=tokenizer,
            environment_factory=text_env,
        )
        trainer.train()
    if not trainer.state.log_history[0]["tools/call_frequency"]:
        raise SystemExit("The model never called `play`.")


if __name__ == "__main__":
    main()
