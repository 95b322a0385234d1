"""A chat as token ids that only ever grow at the end, which is what a policy gradient needs."""

import re
from collections.abc import Sequence
from typing import Any

from agent_envs.baselines.model import Tools
from agent_envs.core.chat import Message
from agent_envs.core.errors import InputError

# Noncharacters, which Unicode reserves for a program's internal use.
_REPLY = "\ufdd0"
_QUOTE = "\ufdd1"


class ChatTokens:
    """Tokenises a chat piece by piece with a Hugging Face tokenizer's template.

    Text that spells a control token, such as a web page with `<|im_end|>` in it, stays text.

    Args:
        tokenizer: A tokenizer with a chat template.
        **template_options: Passed to `apply_chat_template`, such as `enable_thinking=False`.
    """

    def __init__(self, tokenizer: Any, **template_options: Any) -> None:
        if not tokenizer.chat_template:
            raise InputError(f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model.")
        self.tokenizer = tokenizer
        self.template_options = template_options
        controls = {number: token.content for number, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._control_ids = set(controls)
        self._controls = re.compile("|".join(map(re.escape, [_REPLY, _QUOTE, *controls.values()])))

    def prompt(self, messages: Sequence[Message], tools: Tools = None) -> list[int]:
        """A whole chat, up to where the next reply starts."""
        return self._encode(self._render([self._quoted(message) for message in messages], tools))

    def reply(self, text: str) -> list[int]:
        """A reply that came as text, with the token that ends a turn."""
        following = self._after_reply({"role": "user", "content": "."})
        return self._encode(self._quote(text)) + following[: self._end_of_turn(following) + 1]

    def observation(self, message: Message, last_token: int) -> list[int]:
        """All that lies between a reply that ended on `last_token` and the next reply."""
        following = self._after_reply(message)
        end = self._end_of_turn(following)
        return following[end + 1 :] if following[end] == last_token else following

    def text(self, ids: Sequence[int]) -> str:
        """What the environment reads of a reply."""
        return str(self.tokenizer.decode(list(ids), skip_special_tokens=True))

    def _after_reply(self, message: Message) -> list[int]:
        # A stand-in chat, because templates rewrite earlier turns: many drop their reasoning.
        chat = [{"role": "user", "content": "."}, {"role": "assistant", "content": _REPLY}, self._quoted(message)]
        return self._encode(self._render(chat, None).partition(_REPLY)[2])

    def _end_of_turn(self, ids: list[int]) -> int:
        return next((place for place, token in enumerate(ids) if token in self._control_ids), 0)

    def _render(self, messages: list[Message], tools: Tools) -> str:
        options = {"tools": tools, "add_generation_prompt": True, "tokenize": False, **self.template_options}
        return str(self.tokenizer.apply_chat_template(messages, **options))

    def _quoted(self, message: Message) -> Message:
        content = message.get("content")
        return message | {"content": self._quote(content)} if isinstance(content, str) else message

    def _quote(self, text: str) -> str:
        return self._controls.sub(lambda control: f"{_QUOTE}{control[0].encode().hex()}{_QUOTE}", text)

    def _encode(self, text: str) -> list[int]:
        ids: list[int] = []
        for place, piece in enumerate(text.split(_QUOTE)):
            quoted = place % 2 == 1
            plain = bytes.fromhex(piece).decode() if quoted else piece
            ids += self.tokenizer.encode(plain, add_special_tokens=False, split_special_tokens=quoted)
        return ids
