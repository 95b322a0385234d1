"""Teach SmolLM2-135M to query a knowledge graph, on a CPU: supervised on reference episodes, then GRPO.

    pip install 'agent-envs[transformers]'
    python examples/train_smollm.py --out runs/smollm

It scores the model on `generated-test` before and after each stage, and saves the scores, those transcripts and the
model. Training sees only `generated` tasks.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import gymnasium as gym
import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from agent_envs.baselines import OraclePolicy, TransformersPolicy
from agent_envs.evaluation.intervals import estimate_mean
from agent_envs.integrations.rollout import Rollouts, advantages

ENV_ID = "agentbench/KG-v0"
# Instructions are twice as long as an episode, so a model that learns the format by example is faster without them.
OPTIONS = {"level": 1, "max_rounds": 8, "instructions": ""}
SYSTEM = "Query the graph."
MAX_REPLY_TOKENS = 40
FIRST_GRPO_SEED = 1_000_000


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--out", type=Path, default=Path("runs/smollm"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sft-steps", type=int, default=160)
    parser.add_argument("--sft-batch", type=int, default=6, help="reference episodes in a step")
    parser.add_argument("--sft-rate", type=float, default=3e-4)
    parser.add_argument("--grpo-steps", type=int, default=10)
    parser.add_argument("--grpo-tasks", type=int, default=8, help="groups in a step")
    parser.add_argument("--group-size", type=int, default=4)
    parser.add_argument("--grpo-rate", type=float, default=3e-5)
    parser.add_argument("--test-tasks", type=int, default=40, help="generated-test has 40 of each level")
    return parser.parse_args()


class Learner:
    """Both stages raise the weighted log-probability of the replies. They differ only in episodes and weights."""

    def __init__(self, model, rate, steps):
        self.model = model
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        # Small updates round to nothing in bfloat16, so the optimiser works on a float32 copy.
        self.exact = [weight.detach().float() for weight in self.weights]
        self.optimizer = torch.optim.AdamW(self.exact, rate, betas=(0.9, 0.95), weight_decay=0.0, fused=True)
        warm_up = max(steps // 20, 1)
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: min((step + 1) / warm_up, 1 - step / max(steps, 1))
        )

    def reply_loss(self, episode):
        ids = torch.tensor(episode.prompt_ids + episode.completion_ids)
        is_reply = torch.tensor([0] * len(episode.prompt_ids) + episode.loss_mask, dtype=torch.bool)[1:]
        logits = self.model(ids[None, :-1], logits_to_keep=is_reply.nonzero()[:, 0], use_cache=False).logits[0]
        return torch.nn.functional.cross_entropy(logits.float(), ids[1:][is_reply], reduction="sum")

    def step(self, episodes, episode_weights):
        tokens = sum(sum(episode.loss_mask) for episode in episodes)
        total = 0.0
        for episode, weight in zip(episodes, episode_weights, strict=True):
            if weight and any(episode.loss_mask):  # One episode at a time: on a CPU, padding only costs.
                loss = weight * self.reply_loss(episode) / tokens
                loss.backward()
                total += loss.item()
        for weight, exact in zip(self.weights, self.exact, strict=True):
            exact.grad = None if weight.grad is None else weight.grad.float()
            weight.grad = None
        torch.nn.utils.clip_grad_norm_(self.exact, 1.0)
        self.optimizer.step()
        self.schedule.step()
        with torch.no_grad():
            for weight, exact in zip(self.weights, self.exact, strict=True):
                weight.copy_(exact)
        return total


def supervised(model, tokenizer, arguments):
    learner = Learner(model, arguments.sft_rate, arguments.sft_steps)
    with Rollouts(ENV_ID, **OPTIONS) as rollouts:
        for step in range(arguments.sft_steps):
            seeds = range(step * arguments.sft_batch, (step + 1) * arguments.sft_batch)
            episodes = rollouts.play(OraclePolicy(), seeds, system=SYSTEM, tokenizer=tokenizer)
            log(f"supervised step {step + 1}: loss {learner.step(episodes, [1.0] * len(episodes)):.3f}")


def grpo(model, tokenizer, arguments):
    """Each batch makes one update, so the probability ratio is 1 and needs no clipping. There is no KL term."""
    learner = Learner(model, arguments.grpo_rate, arguments.grpo_steps)
    policy = TransformersPolicy(model, tokenizer, temperature=1.0, max_tokens=MAX_REPLY_TOKENS)
    with Rollouts(ENV_ID, **OPTIONS) as rollouts:
        for step in range(arguments.grpo_steps):
            first = FIRST_GRPO_SEED + step * arguments.grpo_tasks
            seeds = range(first, first + arguments.grpo_tasks)
            episodes = rollouts.play(policy, seeds, arguments.group_size, system=SYSTEM)
            learner.step(episodes, advantages(episodes))
            log(f"GRPO step {step + 1}: reward {fmean(each.reward for each in episodes if not each.masked):.3f}")


def evaluate(stage, model, tokenizer, arguments, **options):
    """Greedy play on held-out tasks."""
    options = OPTIONS | options | {"split": "generated-test"}
    with gym.make(ENV_ID, **options) as env:
        task_ids = env.unwrapped.task_ids[: arguments.test_tasks]
    policy = TransformersPolicy(model, tokenizer, temperature=0, max_tokens=MAX_REPLY_TOKENS)
    with Rollouts(ENV_ID, **options) as rollouts:
        episodes = rollouts.play(policy, task_ids, system=SYSTEM)
    with (arguments.out / f"{stage}.jsonl").open("w", encoding="utf-8") as file:
        for episode in episodes:
            fields = ("task_id", "reward", "finish_reason", "messages")
            print(json.dumps({name: getattr(episode, name) for name in fields}), file=file)
    scores = np.array([episode.reward for episode in episodes if not episode.masked])
    score = estimate_mean(scores, clusters=np.arange(len(scores)), bounds=(0, 1))
    reasons = dict(Counter(episode.finish_reason for episode in episodes))
    log(f"{stage}: score {score.mean:.3f}, 95% interval {score.ci[0]:.2f} to {score.ci[1]:.2f}, {reasons}")
    return {"score": score.mean, "ci": score.ci, "finish_reasons": reasons}


def log(text, start=time.monotonic()):  # noqa: B008
    print(f"[{time.monotonic() - start:4.0f} s, {time.process_time():4.0f} CPU s] {text}", flush=True)


def main():
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(arguments.seed)
    native_bfloat16 = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype="bfloat16" if native_bfloat16 else "float32")
    model.get_input_embeddings().requires_grad_(False)

    # The untrained model has seen no example, so it gets the environment's own instructions.
    results = {"untrained": evaluate("untrained", model, tokenizer, arguments, instructions=None)}
    for name, stage in (("supervised", supervised), ("grpo", grpo)):
        stage(model, tokenizer, arguments)
        results[name] = evaluate(name, model, tokenizer, arguments)
        model.save_pretrained(arguments.out / name)
        tokenizer.save_pretrained(arguments.out / name)
    (arguments.out / "results.json").write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
