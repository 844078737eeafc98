"""Train a model to clean tables: an optional supervised start, then GRPO, then a test on held-out seeds.

pip install ".[trl]"
arena export chat --agent rules --task fix_types --seeds 200 --out chats.jsonl
python examples/train_grpo.py --model Qwen/Qwen3-0.6B --task fix_types --chats chats.jsonl --out trained
"""

import argparse
import json
from functools import partial
from pathlib import Path

try:
    import torch
    from datasets import Dataset
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}: install clean-arena with its `trl` extra.") from None

from arena.client.prompts import MOST_CHARS
from arena.trl import CleanArenaEnv, environment_class, prompt_dataset


def settings(options):
    on_gpu = torch.cuda.is_available()
    return {
        "output_dir": options.out,
        "use_cpu": not on_gpu,
        "bf16": on_gpu,
        "gradient_checkpointing": on_gpu,
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": "none",
    }


def imitate(model, tokenizer, options):
    with options.chats.open(encoding="utf-8") as lines:
        chats = Dataset.from_list(list(map(json.loads, lines)), on_mixed_types="use_json")
    config = SFTConfig(
        **settings(options),
        max_steps=options.sft_steps,
        learning_rate=options.sft_rate,
        per_device_train_batch_size=1,
        max_length=None,
        assistant_only_loss=True,
    )
    SFTTrainer(model, config, train_dataset=chats, processing_class=tokenizer).train()


def reinforce(model, tokenizer, options):
    environment = environment_class(options.tool) if options.tool else CleanArenaEnv
    config = GRPOConfig(
        **settings(options),
        max_steps=options.steps,
        learning_rate=options.rate,
        num_generations=options.group,
        per_device_train_batch_size=options.group,
        per_device_eval_batch_size=options.group,
        # It counts the tools' replies too.
        max_completion_length=options.tokens,
    )
    trainer = GRPOTrainer(
        model,
        args=config,
        processing_class=tokenizer,
        train_dataset=prompt_dataset("train", 1000, options.task, rows=options.rows),
        eval_dataset=prompt_dataset("test", options.test_seeds, options.task, rows=options.rows),
        environment_factory=partial(environment, options.url, most_chars=options.most_chars),
    )
    trainer.train()
    return trainer


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--model", required=True, help="a name or a folder; its chat template must take tools"
    )
    parser.add_argument("--out", required=True, help="the folder for the trained model")
    parser.add_argument("--task", action="append", help="may be repeated; else every generated task")
    parser.add_argument("--url", help="of a server; else the episodes are played in process")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--tool", action="append", help="offer only this operation; may be repeated")
    parser.add_argument("--most-chars", type=int, default=MOST_CHARS)
    parser.add_argument("--chats", type=Path, help="from `arena export chat`, for a supervised start")
    parser.add_argument("--sft-steps", type=int, default=200)
    parser.add_argument("--sft-rate", type=float, default=2e-5)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--rate", type=float, default=1e-6)
    parser.add_argument("--group", type=int, default=8, help="rollouts on each drop")
    parser.add_argument("--tokens", type=int, default=8192, help="the most that a rollout may take")
    parser.add_argument("--test-seeds", type=int, default=10)
    options = parser.parse_args(arguments)

    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    if options.chats:
        imitate(model, tokenizer, options)
    trainer = reinforce(model, tokenizer, options)
    trainer.save_model()
    print(f"Mean reward on held-out seeds: {trainer.evaluate()['eval_reward']:.3f}")
    return trainer


if __name__ == "__main__":
    main()
