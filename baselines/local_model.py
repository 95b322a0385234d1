"""A Hugging Face model in this process."""

import hashlib
import threading
from collections.abc import Sequence
from typing import Any

from agent_envs.baselines.chat_tokens import ChatTokens
from agent_envs.baselines.model import ModelPolicy, Tools, without_none
from agent_envs.baselines.policy import ContextOverflow
from agent_envs.core.chat import Message, Reply, Usage
from agent_envs.core.errors import SetupError, require

_DEFAULT_MAX_TOKENS = 512
_one_generation_at_a_time = threading.Lock()


class TransformersPolicy(ModelPolicy):
    """A causal language model with a chat template. Replies carry token ids and log-probabilities.

    Args:
        model: A name on the Hugging Face hub, a folder, or a loaded model.
        tokenizer: By default the one saved with the model.
        **sampling: See `ModelPolicy`. `extra_body` goes to `generate`.
    """

    provider = "transformers"

    def __init__(self, model: Any, tokenizer: Any = None, **sampling: Any) -> None:
        super().__init__(model if isinstance(model, str) else model.name_or_path or "loaded", **sampling)
        transformers, torch = require("transformers"), require("torch", "transformers")
        try:
            self.tokenizer = tokenizer or transformers.AutoTokenizer.from_pretrained(self.model)
            if isinstance(model, str):
                device = "cuda" if torch.cuda.is_available() else "cpu"
                dtype = "auto" if device == "cuda" else torch.float32  # Most CPUs only emulate half precision.
                model = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=dtype).to(device)
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot load {self.model}: {error}") from error
        self.chat = ChatTokens(self.tokenizer, **without_none(reasoning_effort=self.reasoning_effort))
        self.network = model
        self.context_size: int = getattr(model.config.get_text_config(), "max_position_embeddings", 2**31)

    @property
    def settings(self) -> dict[str, Any]:
        """With a hash of the ends of each tensor, because a checkpoint's name stays the same when it is retrained."""
        tensors = (tensor.detach().flatten() for tensor in self.network.parameters() if not tensor.is_meta)
        sample = [(tensor[:16].tolist(), tensor[-16:].tolist()) for tensor in tensors]
        return super().settings | {"weights": hashlib.sha256(repr(sample).encode()).hexdigest()[:16]}

    def __call__(self, messages: list[Message], tools: Tools = None) -> Reply:
        with _one_generation_at_a_time:
            return self.complete([self.encode(messages, tools)])[0]

    def encode(self, messages: list[Message], tools: Tools = None) -> list[int]:
        """The prompt for the next reply."""
        return self.chat.prompt(messages, tools)

    def complete(self, prompts: Sequence[Sequence[int]]) -> list[Reply]:
        """One reply to each prompt, generated as one batch."""
        torch = require("torch", "transformers")
        width = max(map(len, prompts))
        if width >= self.context_size:
            raise ContextOverflow(f"{width:,} tokens do not fit the {self.context_size:,} of {self.model}.")
        ends = self.network.generation_config.eos_token_id
        ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        padding, device = min(ends), self.network.device
        settings: dict[str, Any] = {
            "max_new_tokens": min(self.max_tokens or _DEFAULT_MAX_TOKENS, self.context_size - width)
        }
        if self.temperature is not None:
            sampled = {"do_sample": True, "temperature": float(self.temperature), "top_k": 0, "top_p": 1.0}
            settings |= sampled if self.temperature else {"do_sample": False}
        output = self.network.generate(
            input_ids=torch.tensor([[padding] * (width - len(ids)) + list(ids) for ids in prompts], device=device),
            attention_mask=torch.tensor([[0] * (width - len(ids)) + [1] * len(ids) for ids in prompts], device=device),
            eos_token_id=sorted(ends),
            pad_token_id=padding,
            return_dict_in_generate=True,
            output_scores=True,
            **settings | self.extra_body,
        )
        new = output.sequences[:, width:]
        chosen = [scores.log_softmax(-1).gather(1, new[:, [step]]) for step, scores in enumerate(output.scores)]
        rows = zip(prompts, new.tolist(), torch.cat(chosen, 1).tolist(), strict=True)
        return [self._reply(len(prompt), ids, logprobs, ends) for prompt, ids, logprobs in rows]

    def _reply(self, prompt_length: int, ids: list[int], logprobs: list[float], ends: set[int]) -> Reply:
        end = next((place for place, token in enumerate(ids) if token in ends), None)
        length = len(ids) if end is None else end + 1
        return Reply(
            text=self.chat.text(ids[:end]),
            usage=Usage(prompt_length, length),
            stop_reason="length" if end is None else "stop",
            token_ids=ids[:length],
            logprobs=logprobs[:length],
        )
