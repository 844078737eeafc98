"""Needs trl. The model that is trained is a tiny Qwen 2 with random weights and a tokenizer made here."""

import json
import runpy
from pathlib import Path

import pytest

pytest.importorskip("trl")

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM, set_seed
from transformers.utils import get_json_schema
from trl import GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from arena import Client, Local
from arena.trl import CleanArenaEnv, prompt_dataset
from tests.servers import arena

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_grpo.py"
TOOLS = ["view", "convert_type", "standardize_format", "submit"]
SMALL = ["--task", "fix_types", "--rows", "20", "--most-chars", "200", *(f"--tool={name}" for name in TOOLS)]


def export(path, *flags):
    done = arena("export", "chat", "--out", path, *flags)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in path.read_text().splitlines()]


def save_tiny_model(folder, chats):
    words = ByteLevelBPETokenizer()
    texts = [text for chat in chats for text in (json.dumps(chat), *(m["content"] for m in chat["messages"]))]
    words.train_from_iterator(texts, vocab_size=800, special_tokens=["<|pad|>", "<|im_start|>", "<|im_end|>"])
    words.add_tokens(["<tool_call>", "</tool_call>"])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words._tokenizer, pad_token="<|pad|>", eos_token="<|im_end|>"
    )
    tokenizer.chat_template = qwen2_5_chat_template
    tokenizer.save_pretrained(folder)
    config = Qwen2Config(
        vocab_size=len(tokenizer) + 8,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=2,
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    Qwen2ForCausalLM(config).save_pretrained(folder)


def test_export_holds_the_tools_that_transformers_reads_from_the_class(tmp_path):
    (chat,) = export(tmp_path / "chats.jsonl", "--agent", "rules", "--task", "fix_types", "--seeds", "1")
    names = [name for name in dir(CleanArenaEnv) if name[0].islower()]
    methods = [
        getattr(CleanArenaEnv(), name) for name in names if name not in ("reset", "get_reward", "latest")
    ]
    assert json.dumps(chat["tools"]) == json.dumps(list(map(get_json_schema, methods)))


def test_published_tokenizer_takes_an_export_and_its_calls_parse_back(tmp_path):
    """SmolLM2's own template leaves tool calls out, so its tokenizer is given Qwen 2.5's."""
    try:
        tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    except OSError:
        pytest.skip("The model hub cannot be reached.")
    flags = ["--agent", "detective", "--task", "ranked_orders", "--seeds", "1"]
    (chat,) = export(tmp_path / "chats.jsonl", *flags)
    tokenizer.chat_template = qwen2_5_chat_template
    text = tokenizer.decode(tokenizer.apply_chat_template(chat["messages"], tools=chat["tools"])["input_ids"])
    turns = text.split("<|im_start|>assistant\n<tool_call>")[1:]
    calls = [message["tool_calls"][0]["function"] for message in chat["messages"] if "tool_calls" in message]
    assert len(calls) > 5
    assert [json.loads(turn.partition("</tool_call>")[0]) for turn in turns] == calls


def test_data_sets_share_no_seed():
    train, test = prompt_dataset("train", 50), prompt_dataset("test", 50)
    assert len(train) == len(test) > 50
    assert not set(train["seed"]) & set(test["seed"])


def dictate_two_rollouts(monkeypatch, tokenizer):
    """In each group the first rollout must repair a column and the second must give up; the rest are sampled.

    A model this small may sample four rollouts that earn the same, and GRPO learns only from a difference.
    """
    repair = {"name": "convert_type", "arguments": {"column": "age", "to": "int"}}
    submit = {"name": "submit", "arguments": {}}
    scripts = []
    for calls in ([repair, submit], [submit]):
        text = "\n".join(f"<tool_call>\n{json.dumps(call)}\n</tool_call>" for call in calls)
        scripts.append(tokenizer.encode(text + tokenizer.eos_token, add_special_tokens=False))
    generate = Qwen2ForCausalLM.generate

    def generate_as_dictated(model, input_ids, **options):
        is_first_turn = tokenizer.decode(input_ids[0]).count("<|im_start|>assistant") == 1

        def allowed(rollout, tokens):
            place = len(tokens) - input_ids.shape[1]
            if is_first_turn and rollout < len(scripts) and place < len(scripts[rollout]):
                return [scripts[rollout][place]]
            return list(range(len(tokenizer)))

        return generate(model, input_ids=input_ids, prefix_allowed_tokens_fn=allowed, **options)

    monkeypatch.setattr(Qwen2ForCausalLM, "generate", generate_as_dictated)


def test_grpo_after_a_supervised_start_calls_tools_on_a_server_and_is_paid(tmp_path, server, monkeypatch):
    set_seed(0)
    torch.set_num_threads(1)
    chats = tmp_path / "chats.jsonl"
    taught = export(chats, "--agent", "rules", "--seeds", "20", *SMALL)
    save_tiny_model(tmp_path / "tiny", taught)
    dictate_two_rollouts(monkeypatch, AutoTokenizer.from_pretrained(tmp_path / "tiny"))
    paid, calculate = [], GRPOTrainer._calculate_rewards

    def watch(trainer, inputs, prompts, completions, *rest):
        rewards = calculate(trainer, inputs, prompts, completions, *rest)
        keys = [environment.latest.observation["episode_key"] for environment in trainer.environments]
        paid.extend(zip(inputs, completions, keys, rewards[:, 0].tolist(), strict=True))
        return rewards

    monkeypatch.setattr(GRPOTrainer, "_calculate_rewards", watch)
    trainer = runpy.run_path(str(EXAMPLE))["main"](
        [
            *SMALL,
            *("--model", str(tmp_path / "tiny"), "--out", str(tmp_path / "out"), "--url", server.url),
            *("--chats", str(chats), "--sft-steps", "300", "--sft-rate", "5e-3"),
            *("--steps", "4", "--rate", "1e-5", "--group", "4", "--tokens", "700", "--test-seeds", "1"),
        ]
    )

    steps = [line for line in trainer.state.log_history if "grad_norm" in line]
    assert len(steps) == 4 and any(step["grad_norm"] > 0 for step in steps)
    assert all(step["reward_std"] > 0 for step in steps)
    assert len(paid) == 20 and max(reward for *_, reward in paid) > 0
    for row, completion, key, reward in paid:
        assert reward == pytest.approx(earned(row, completion, steps_taken(server, key)), abs=1e-6)


def steps_taken(server, key):
    with Client(server.url) as player:
        return player.resume(key).observation["step_count"]


def earned(row, completion, steps):
    """What the first `steps` of a rollout's calls earn when they are played again, away from the trainer."""
    calls = [call["function"] for message in completion for call in message.get("tool_calls") or ()]
    calls = [call for call in calls if call["name"] in TOOLS and isinstance(call["arguments"], dict)]
    player = Local()
    player.reset(row["task"], seed=row["seed"], rows=row["rows"])
    return sum(player.step(call["arguments"] | {"op": call["name"]}).reward for call in calls[:steps])
