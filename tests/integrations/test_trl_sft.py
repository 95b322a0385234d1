"""Exports load into `SFTTrainer` as they are."""

import json

import pytest

import agent_envs
from agent_envs.baselines import Policy, Reply, ToolCall
from agent_envs.evaluation.export import export_records
from support import needs
from toy_env import TOY
from training_support import small_tokenizer, tiny_model


class NativeOracle(Policy):
    name = "native-oracle"

    def bind(self, env):
        def respond(messages):
            call = env.reference_call()
            return Reply(tool_calls=[ToolCall(f"call-{len(messages)}", call.name, json.dumps(call.arguments))])

        return respond


def export(folder, format, policy, protocol):
    options = {"protocol": protocol, "instructions": "", "level": 1}
    agent_envs.evaluate([TOY, "KG"], policy, episodes=1, options=options, out=folder, progress=False)
    return list(export_records(folder, format))


@pytest.mark.parametrize(
    ("format", "policy", "protocol", "template", "taught"),
    [
        ("sft", "oracle", "text", None, "Action: probe(255)<|im_end|>"),
        ("sft", NativeOracle(), "tools", "qwen2_5", '<tool_call>\n{"name": "probe", "arguments": {"number": 255}}'),
        ("sft-tools", "oracle", "tools", "qwen2_5", '<tool_call>\n{"name": "probe", "arguments": {"number": 255}}'),
    ],
)
def test_an_export_trains_on_the_replies_as_they_were(tmp_path, format, policy, protocol, template, taught):
    trl, tokenizer = needs("trl"), small_tokenizer(template)
    records = export(tmp_path / "run", format, policy, protocol)
    path = tmp_path / "sft.jsonl"
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    dataset = needs("datasets").Dataset.from_json(str(path), cache_dir=str(tmp_path / "cache"))
    settings = {"use_cpu": True, "bf16": False, "save_strategy": "no", "report_to": "none", "max_length": None}
    config = trl.SFTConfig(str(tmp_path), max_steps=1, assistant_only_loss=True, **settings)
    trainer = trl.SFTTrainer(tiny_model(tokenizer), args=config, train_dataset=dataset, processing_class=tokenizer)
    assert trainer.train().training_loss > 0
    texts = [tokenizer.decode(row["input_ids"]) for row in trainer.train_dataset]
    # Arrow must not give one tool the arguments of another, as nulls.
    assert texts == [
        tokenizer.apply_chat_template(r["messages"], tools=r.get("tools"), tokenize=False) for r in records
    ]
    assert any(taught in text for text in texts)


def test_the_oracles_calls_become_what_a_native_policy_leaves(tmp_path):
    def by_text(records):
        return sorted(records, key=json.dumps)

    converted = export(tmp_path / "oracle", "sft-tools", "oracle", "tools")
    assert by_text(converted) == by_text(export(tmp_path / "native", "sft", NativeOracle(), "tools"))
    with pytest.raises(agent_envs.InputError, match="protocol=tools"):
        export(tmp_path / "text", "sft-tools", "oracle", "text")
