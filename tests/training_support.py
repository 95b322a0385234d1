"""A model that is small enough to train in a test."""

import inspect
from pathlib import Path

from agent_envs.core import env
from support import needs, unavailable

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def load_tokenizer(template=None):
    """SmolLM2's tokenizer, with its own chat template or one of those that TRL ships."""
    try:
        tokenizer = needs("transformers").AutoTokenizer.from_pretrained(MODEL)
    except OSError as error:
        return unavailable(str(error))
    if template:
        folder = Path(needs("trl").__file__).with_name("chat_templates")
        tokenizer.chat_template = (folder / f"{template}.jinja").read_text(encoding="utf-8")
    return tokenizer


def small_tokenizer(template=None):
    """The same with a thousand tokens, because a tiny model spends nearly all its time on the vocabulary."""
    whole = load_tokenizer(template)
    small = whole.train_new_from_iterator([whole.chat_template, inspect.getsource(env)], 1000, show_progress=False)
    small.chat_template = whole.chat_template
    return small


def tiny_model(tokenizer):
    """One layer of random weights."""
    transformers = needs("transformers")
    transformers.set_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=16384,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return transformers.LlamaForCausalLM(config)
