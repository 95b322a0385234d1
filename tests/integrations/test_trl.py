"""Real `GRPOTrainer` steps on a tiny model. Where a test needs good replies, only generation is scripted."""

import asyncio
import inspect
import json
import os
import runpy
import sys
import threading
from functools import partial
from itertools import compress
from unittest.mock import Mock

import gymnasium as gym
import pytest

import agent_envs
from agent_envs.core.env import Outcome
from agent_envs.integrations.mixture import Mixture
from agent_envs.integrations.trl import environment_factory, episode_reward, rollout_func, task_dataset, unless_masked
from agent_envs.integrations.trl_tools import EPISODE_OVER
from support import ROOT, needs
from toy_env import TOY, GuessEnv
from training_support import small_tokenizer, tiny_model

os.environ["TRL_EXPERIMENTAL_SILENCE"] = "1"


class Fragile(GuessEnv):
    """The score is a tenth of the answer, and 13 breaks the backend."""

    def act(self, call):
        if call.name == "probe":
            return super().act(call)
        if call.arguments["number"] == 13:
            raise agent_envs.BackendError("The server is gone.")
        return Outcome("Done.", done=True, score=call.arguments["number"] / 10)


@pytest.fixture(scope="module")
def tokenizer():
    return small_tokenizer("qwen2_5")


@pytest.fixture
def train(tokenizer, tmp_path):
    """Runs one step. Returns the trainer and the batch that it scored. `script` has the replies of each round."""
    trl = needs("trl")

    def run(script=None, *, size=3, group=3, length=800, **arguments):
        config = trl.GRPOConfig(
            str(tmp_path),
            per_device_train_batch_size=size,
            num_generations=group,
            max_completion_length=length,
            max_steps=1,
            learning_rate=0.01,
            use_cpu=True,
            bf16=False,
            save_strategy="no",
            logging_steps=1,
            report_to="none",
        )
        arguments.setdefault("train_dataset", task_dataset(2))
        trainer = trl.GRPOTrainer(tiny_model(tokenizer), args=config, processing_class=tokenizer, **arguments)
        if script is not None:
            rounds = iter(script)

            def generate(prompts, *_, **__):
                replies = next(rounds)
                assert len(replies) == len(prompts)
                return [tokenizer.encode(f"{reply}<|im_end|>") for reply in replies], None, None

            trainer._generate_single_turn = generate
        batches, score = [], trainer._generate_and_score_completions
        trainer._generate_and_score_completions = lambda rows: batches.append(score(rows)) or batches[-1]
        trainer.train()
        return trainer, batches[0]

    return run


def tool_call(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def learnt_text(tokenizer, batch):
    masks = (batch["completion_mask"] * batch["tool_mask"]).tolist()
    return [tokenizer.decode(list(compress(*row))) for row in zip(batch["completion_ids"].tolist(), masks, strict=True)]


def one_task_of_each(*names, **options):
    dataset = task_dataset(20, dict.fromkeys(names, 1), **options)
    return dataset.select([list(dataset["environment"]).index(name) for name in names])


def constant(completions, **_):
    return [0.01] * len(completions)


def test_text_episodes_train_on_replies_and_leave_out_a_masked_one(train, tokenizer):
    script = [["Action: probe(1)"] * 3, [f"Action: answer({number})" for number in (6, 13, 8)]]
    trainer, batch = train(
        script, rollout_func=rollout_func(Fragile), reward_funcs=[episode_reward, unless_masked(constant)]
    )
    first = "Action: probe(1)<|im_end|>Action: answer"
    assert learnt_text(tokenizer, batch) == [f"{first}(6)<|im_end|>", "", f"{first}(8)<|im_end|>"]
    assert batch["advantages"].tolist() == pytest.approx([-0.707, 0, 0.707], abs=0.01)
    logged = trainer.state.log_history[0]
    assert logged["reward"] == pytest.approx(0.71) and logged["grad_norm"] > 0
    assert logged["finish_reasons/environment_error"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("blocking", [False, True])
def test_tool_episodes_train_and_leave_out_a_masked_one(train, tokenizer, blocking):
    script = [[tool_call("probe", number=1) + tool_call("answer", number=n) for n in (6, 13, 8)], ["Bye."] * 3]
    factory = environment_factory(type("Fragile", (Fragile,), {"blocking": blocking}), protocol="tools")
    trainer, batch = train(script, environment_factory=factory, reward_funcs=unless_masked(constant))
    assert batch["advantages"].tolist() == pytest.approx([-0.707, 0, 0.707], abs=0.01)
    logged = trainer.state.log_history[0]
    assert logged["reward"] == pytest.approx(0.71) and logged["grad_norm"] > 0
    seen = tokenizer.batch_decode(batch["completion_ids"])
    assert "Mine is" in seen[0] and EPISODE_OVER in seen[0] and "server" not in seen[1]
    assert len({env.trajectory.task_id for env in trainer.environments}) == 1


def test_the_trainers_own_generation_plays_several_environments(train, tokenizer):
    dataset = one_task_of_each("toy", "graph", system="Be quick.")
    rollouts = rollout_func({"toy": TOY, "graph": "KG"}, instructions="")
    trainer, batch = train(
        size=4, group=2, length=8, train_dataset=dataset, rollout_func=rollouts, reward_funcs=episode_reward
    )
    prompts = tokenizer.batch_decode(batch["prompt_ids"])
    assert prompts[0] == prompts[1] != prompts[2] == prompts[3] and all("Be quick." in prompt for prompt in prompts)
    assert trainer.state.log_history[0]["finish_reasons/context_limit_exceeded"] == 1


def test_a_mixture_gives_a_group_one_task(train, tokenizer):
    rollouts = rollout_func(partial(Mixture, {TOY: 1, "KG": 1}), instructions="")
    script = [["Action: give_up"] * 16]
    _, batch = train(
        script, size=16, group=2, train_dataset=task_dataset(8), rollout_func=rollouts, reward_funcs=episode_reward
    )
    prompts = tokenizer.batch_decode(batch["prompt_ids"])
    assert prompts[::2] == prompts[1::2] and {"Question:" in prompt for prompt in prompts} == {False, True}


def test_vllm_gets_token_ids_and_is_called_until_every_process_is_done(tokenizer, monkeypatch):
    """TRL's own vLLM branch, on a stand-in for the engine and for a slower second process."""
    calls, reply = [], tokenizer.encode("Action: probe(1)<|im_end|>")

    def generate(prompts, num_generations, **_):
        calls.append((len(prompts), num_generations))
        return prompts, [reply] * len(prompts), [[[-0.5]] * len(reply)] * len(prompts), None, None

    trainer = Mock(use_vllm=True, vllm_mode="server", processing_class=tokenizer, model=tiny_model(tokenizer))
    trainer.configure_mock(chat_template=None, chat_template_kwargs={}, max_completion_length=800, eos_token_ids=[2])
    trainer.args.report_to, trainer.vllm_generation.generate = [], generate
    trainer._generate_single_turn = partial(needs("trl").GRPOTrainer._generate_single_turn, trainer)
    monkeypatch.setattr(needs("accelerate.utils"), "gather_object", lambda mine: [*mine, len(calls) < 4])
    output = rollout_func(TOY, max_rounds=2)(list(task_dataset(3)["prompt"]), trainer)
    assert calls == [(3, 1), (3, 1), (0, 1), (0, 1)]
    assert output["logprobs"] == [[-0.5 * mask for mask in row] for row in output["env_mask"]]


def test_the_recipe_takes_a_step_without_vllm(tokenizer, tmp_path, monkeypatch):
    tiny_model(tokenizer).save_pretrained(tmp_path / "tiny")
    tokenizer.save_pretrained(tmp_path / "tiny")
    settings = "--use_vllm false --use_cpu true --bf16 false --max_steps 1 --max_completion_length 4 --report_to none"
    sizes = "--num_generations 2 --per_device_train_batch_size 2 --gradient_accumulation_steps 3"
    paths = ["--model", str(tmp_path / "tiny"), "--output_dir", str(tmp_path / "out")]
    monkeypatch.setattr(sys, "argv", ["", *paths, *settings.split(), *sizes.split()])
    runpy.run_path(str(ROOT / "examples/train_mixture.py"), run_name="__main__")
    assert (tmp_path / "out/model.safetensors").exists()


def test_a_group_that_never_starts_is_masked(train):
    broken = type("Broken", (GuessEnv,), {"begin": lambda *_: 1 / 0})
    trainer, batch = train(rollout_func=rollout_func(broken), reward_funcs=episode_reward)
    assert batch["advantages"].tolist() == [0, 0, 0] and not batch["tool_mask"].any()
    assert all(weight.isfinite().all() for weight in trainer.model.parameters())


@pytest.mark.parametrize("env", [{"Guess": TOY, "KG": "KG"}, partial(Mixture, {TOY: 1, "KG": 1})])
def test_each_of_several_environments_offers_its_own_tools(train, tokenizer, env):
    dataset = one_task_of_each("Guess", "KG")
    factories = environment_factory(env, protocol="tools", instructions="")
    script = [[tool_call("give_up")] * 4, ["Bye."] * 4]
    trainer, batch = train(script, size=4, group=2, train_dataset=dataset, environment_factory=factories)
    for prompt in tokenizer.batch_decode(batch["prompt_ids"]):
        assert ("Question:" in prompt) == ('"get_relations"' in prompt) != ('"probe"' in prompt)
    assert [env.trajectory.finish_reason for env in trainer.environments] == ["complete"] * 4
    assert {"rewards/Guess/mean", "rewards/KG/mean"} <= set(trainer.state.log_history[0])


@pytest.mark.parametrize("env_id", agent_envs.ENVIRONMENTS)
def test_every_id_keeps_its_schemas_and_is_solved_through_its_methods(env_id):
    schema_of = needs("transformers.utils").get_json_schema
    adapter = environment_factory(env_id, level=1)()
    with gym.make(env_id, protocol="tools", level=1) as twin:
        for tool in twin.unwrapped.tools:
            declared, read = tool["function"], schema_of(getattr(adapter, tool["function"]["name"]))["function"]
            assert (read["name"], read["description"]) == (declared["name"], declared["description"])
            assert read["parameters"].get("required", []) == declared["parameters"]["required"]
            for name, schema in declared["parameters"]["properties"].items():
                assert schema.items() <= read["parameters"]["properties"][name].items()
        observation, info = twin.reset(seed=3)
        assert adapter.reset(seed=3, prompt=[]) == observation
        while not info["finish_reason"]:
            reply = twin.unwrapped.reference_reply()
            info, call = twin.step(reply)[4], json.loads(reply)
            result = getattr(adapter, call["name"])(**call["arguments"])
            result = asyncio.run(result) if inspect.isawaitable(result) else result
    assert result.endswith(EPISODE_OVER) and adapter.get_reward() == pytest.approx(info["score"]) and info["score"] > 0


def test_wrong_and_late_calls_are_the_environments_to_judge():
    adapter = environment_factory(Fragile, protocol="tools")()
    adapter.reset(seed=0)
    assert adapter.answer(self=1).startswith("Rejected: answer needs the argument number")
    adapter.answer(number="5")
    assert adapter.answer(number=9) == EPISODE_OVER and adapter.get_reward() == 0.5


def test_a_setup_error_in_a_tool_stops_training():
    def act(self, call):
        raise agent_envs.SetupError("Install it.")

    adapter = environment_factory(type("Lacking", (GuessEnv,), {"act": act}), protocol="tools")()
    adapter.reset(seed=0)
    assert adapter.probe(number=1) == EPISODE_OVER
    with pytest.raises(agent_envs.SetupError):
        adapter.get_reward()


def test_a_dropped_adapter_closes_its_environment():
    closed = threading.Event()
    factory = environment_factory(type("Closing", (GuessEnv,), {"close": lambda _: closed.set()}), protocol="tools")
    closed.clear()
    factory().reset(seed=0)
    assert closed.is_set()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: environment_factory(TOY)().reset(prompt=[]), "different tasks"),
        (lambda: environment_factory(GuessEnv), 'protocol="tools"'),
        (lambda: rollout_func(TOY)(["Hello"], None), "task_dataset"),
        (lambda: task_dataset(0), "number of tasks"),
        (lambda: task_dataset(2, {"toy": -1}), "weights"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(agent_envs.InputError, match=message):
        call()
