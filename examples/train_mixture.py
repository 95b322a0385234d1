"""GRPO on Household, WebShop and DB together, with TRL and vLLM. It needs a GPU.

    pip install 'agent-envs[trl]' 'trl[vllm]'
    accelerate launch examples/train_mixture.py --model Qwen/Qwen2.5-3B-Instruct

Every field of TRL's `GRPOConfig` is an option, such as `--vllm_mode server` or `--use_vllm false`.
"""

from transformers import HfArgumentParser
from trl import GRPOConfig, GRPOTrainer

from agent_envs.integrations.trl import episode_reward, rollout_func, task_dataset

WEIGHTS = {"Household": 1, "WebShop": 1, "DB": 1}


def main():
    parser = HfArgumentParser(GRPOConfig)
    parser.add_argument("--model", default="Qwen/Qwen2.5-3B-Instruct")
    parser.set_defaults(
        output_dir="runs/mixture",
        use_vllm=True,
        vllm_mode="colocate",
        vllm_max_model_length=16384,
        num_generations=8,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=64,
        max_completion_length=8192,  # A whole episode: observations count too.
        learning_rate=1e-6,
        max_steps=300,
    )
    config, arguments = parser.parse_args_into_dataclasses()
    trainer = GRPOTrainer(
        arguments.model,
        args=config,
        train_dataset=task_dataset(10_000, WEIGHTS, seed=config.seed),
        rollout_func=rollout_func({name: name for name in WEIGHTS}),
        reward_funcs=episode_reward,
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
