"""Plain-text episodes for TRL's `rollout_func`."""

from collections.abc import Mapping, Sequence
from typing import Any

from agent_envs.baselines.chat_tokens import ChatTokens
from agent_envs.baselines.model import without_none
from agent_envs.core.chat import Reply
from agent_envs.core.errors import InputError, require
from agent_envs.integrations.rollout import Rollouts
from agent_envs.integrations.rollout_episode import FAULTS, EnvSource, Task, Trajectory
from agent_envs.wrappers.context_limit import CONTEXT_LIMIT_EXCEEDED


class TextRollouts:
    """Plays a trainer's prompts, which it has already repeated for each group."""

    finish_reasons = (
        *("complete", "task_limit_exceeded", "invalid_format", "invalid_action", CONTEXT_LIMIT_EXCEEDED),
        *FAULTS.values(),
    )

    def __init__(self, env: EnvSource | Mapping[str, EnvSource], **options: Any) -> None:
        self.rollouts = Rollouts(env, **options)

    def __call__(self, prompts: Sequence[Any], trainer: Any) -> dict[str, Any]:
        tasks = [_task(prompt) for prompt in prompts]
        system = next((message["content"] for message in prompts[0] if message["role"] == "system"), None)
        policy = _TrainerPolicy(trainer)
        episodes = self.rollouts.play(policy, tasks, system=system, max_completion_tokens=trainer.max_completion_length)
        policy.wait_for_other_processes()
        for episode in episodes:
            if not episode.completion_ids:
                _fill(episode, policy)
        return {
            "prompt_ids": [episode.prompt_ids for episode in episodes],
            "completion_ids": [episode.completion_ids for episode in episodes],
            "logprobs": [episode.logprobs for episode in episodes] if trainer.use_vllm else None,
            "env_mask": [episode.loss_mask for episode in episodes],
            "episode_reward": [episode.reward for episode in episodes],
            "finish_reason": [episode.finish_reason for episode in episodes],
            "episode_messages": [episode.messages for episode in episodes],
        }

    def close(self) -> None:
        """Close the environments now, and not at exit."""
        self.rollouts.close()


class _TrainerPolicy:
    """Generates as the trainer itself does: with transformers, or with vLLM in either mode."""

    def __init__(self, trainer: Any) -> None:
        self.trainer = trainer
        tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        template = without_none(chat_template=trainer.chat_template)
        self.chat = ChatTokens(tokenizer, **template, **trainer.chat_template_kwargs)
        self.context_size: int = getattr(trainer.model.config.get_text_config(), "max_position_embeddings", 2**31)
        if trainer.use_vllm and trainer.vllm_mode == "colocate":
            self.context_size = trainer.args.vllm_max_model_length or self.context_size
        # Such an engine gathers the prompts of all processes, so each must call it equally often.
        self.in_lockstep = trainer.use_vllm and (
            trainer.vllm_mode == "server" or trainer.args.vllm_tensor_parallel_size > 1
        )

    def complete(self, prompts: Sequence[Sequence[int]]) -> list[Reply]:
        self._any_process_plays(True)
        completions, logprobs, _ = self.trainer._generate_single_turn(list(prompts), None, 1)
        return [
            Reply(
                self.chat.text(ids),
                stop_reason="stop" if ids and ids[-1] in self.trainer.eos_token_ids else "length",
                token_ids=ids,
                logprobs=logprobs and logprobs[place],
            )
            for place, ids in enumerate(completions)
        ]

    def wait_for_other_processes(self) -> None:
        while self._any_process_plays(False):
            self.trainer._generate_single_turn([], None, 1)

    def _any_process_plays(self, this_one: bool) -> bool:
        return self.in_lockstep and any(require("accelerate.utils", "trl").gather_object([this_one]))


def _task(prompt: Any) -> Task:
    task = prompt[-1].get("task") if isinstance(prompt, list) else None
    if not task:
        raise InputError("A prompt names no task. Make the trainer's datasets with task_dataset().")
    return Task(**without_none(**task))


def _fill(episode: Trajectory, policy: _TrainerPolicy) -> None:
    """TRL needs tokens in every row, also where the policy never got to reply. Such a row says nothing about it."""
    filler = [policy.chat.tokenizer.eos_token_id]
    episode.prompt_ids, episode.completion_ids = filler, filler
    episode.logprobs, episode.loss_mask, episode.reward = [0.0], [0], None
