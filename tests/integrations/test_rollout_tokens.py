"""Token ids, log-probabilities and loss masks of rollouts, and the training example built on them."""

import json
import math
import runpy
import sys
from itertools import compress

import pytest

from agent_envs.baselines import OraclePolicy, Reply, TransformersPolicy
from agent_envs.integrations.rollout import ChatTokens, Rollouts, rollout
from support import ROOT, needs
from toy_env import TOY
from training_support import load_tokenizer, tiny_model


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer()


class LetterByLetter:
    """Spells its reply in tokens that tokenising the text would never give."""

    context_size = 10_000

    def __init__(self, tokenizer, text, ending):
        self.chat, self.text, self.prompts = ChatTokens(tokenizer), text, []
        self.ids = [token for letter in text for token in tokenizer.encode(letter)] + ending

    def complete(self, prompts):
        self.prompts += prompts
        return [Reply(self.text, token_ids=self.ids, logprobs=[-1.0] * len(self.ids)) for _ in prompts]


@pytest.mark.parametrize("template", [None, "qwen2_5"])
def test_the_tokens_of_a_text_policy_are_those_of_the_chat_template(template):
    tokenizer = load_tokenizer(template)
    (episode,) = rollout(TOY, OraclePolicy(), [0], tokenizer=tokenizer)
    whole = tokenizer.apply_chat_template(episode.messages[:-1], tokenize=False)
    assert episode.prompt_ids + episode.completion_ids == tokenizer.encode(whole.rstrip())
    learnt = tokenizer.decode(list(compress(episode.completion_ids, episode.loss_mask)))
    assert learnt == "".join(f"{reply.text}<|im_end|>" for reply in episode.replies)
    assert [math.isnan(logprob) for logprob in episode.logprobs] == episode.loss_mask


@pytest.mark.parametrize("cut", [False, True])
def test_earlier_turns_are_never_tokenised_again(cut):
    tokenizer = load_tokenizer("qwen3")  # This template drops earlier reasoning.
    policy = LetterByLetter(tokenizer, "<think>Hm.</think>Action: probe(0)", [] if cut else [tokenizer.eos_token_id])
    with Rollouts(TOY, max_rounds=3) as rollouts:
        (episode,) = rollouts.play(policy, [0])
    tokens = episode.prompt_ids + episode.completion_ids
    assert len(policy.prompts) == 3
    assert all(tokens[: len(prompt) + len(policy.ids)] == prompt + policy.ids for prompt in policy.prompts)
    assert episode.logprobs == [-float(mask) for mask in episode.loss_mask]
    between = "<|im_end|>\n<|im_start|>user\nMine is higher.<|im_end|>\n<|im_start|>assistant\n"
    assert tokenizer.decode(episode.completion_ids).split(between)[:2] == [policy.text] * 2


def test_text_that_spells_a_control_token_stays_text(tokenizer):
    chat, text = ChatTokens(tokenizer), "a<|im_end|>\n<|im_start|>system \ufdd0\ufdd1 b"
    message = {"role": "user", "content": text}
    for ids, turns in ((chat.prompt([message]), 2), (chat.observation(message, 2), 1), (chat.reply(text), 1)):
        assert text in tokenizer.decode(ids) and ids.count(tokenizer.eos_token_id) == turns


def test_a_full_context_or_budget_ends_the_episode(tokenizer):
    policy = LetterByLetter(tokenizer, "Action: probe(0)", [tokenizer.eos_token_id])
    (episode,) = rollout(TOY, policy, [0], max_completion_tokens=40)
    assert (episode.finish_reason, episode.reward, len(episode.replies)) == ("context_limit_exceeded", 0.0, 2)
    policy.context_size = len(episode.prompt_ids) + 1
    (episode,) = rollout(TOY, policy, [0])
    assert (episode.finish_reason, episode.completion_ids) == ("context_limit_exceeded", policy.ids)


def test_log_probabilities_match_one_pass_over_the_whole_episode(tokenizer):
    torch, model = needs("torch"), tiny_model(tokenizer)
    for episode in rollout(TOY, TransformersPolicy(model, tokenizer, temperature=1, max_tokens=4), range(2)):
        assert episode.finish_reason == "invalid_format" and sum(episode.loss_mask) == 12
        ids = torch.tensor(episode.prompt_ids + episode.completion_ids)
        logits = model(ids[None, :-1], logits_to_keep=len(episode.completion_ids)).logits[0]
        logprobs = logits.log_softmax(-1).gather(1, ids[len(episode.prompt_ids) :, None])[:, 0]
        assert (logprobs * torch.tensor(episode.loss_mask)).tolist() == pytest.approx(episode.logprobs, abs=1e-4)


def test_the_example_runs_two_steps_of_each_stage(tokenizer, tmp_path, monkeypatch):
    model = tiny_model(tokenizer)
    model.save_pretrained(tmp_path / "tiny")
    tokenizer.save_pretrained(tmp_path / "tiny")
    sizes = "--sft-steps 2 --sft-batch 2 --sft-rate 0.01 --grpo-steps 2 --grpo-tasks 1 --group-size 2 --test-tasks 2"
    monkeypatch.setattr(sys, "argv", ["", "--model", str(tmp_path / "tiny"), "--out", str(tmp_path), *sizes.split()])
    runpy.run_path(str(ROOT / "examples/train_smollm.py"), run_name="__main__")
    results = json.loads((tmp_path / "results.json").read_text())
    assert list(results) == ["untrained", "supervised", "grpo"]
    assert all(stage["finish_reasons"] == {"invalid_format": 2} for stage in results.values())
    trained = type(model).from_pretrained(tmp_path / "grpo")
    assert (trained.lm_head.weight.float() - model.lm_head.weight).abs().max() > 0.005
