"""Generated questions."""

import random
from collections.abc import Sequence

from agent_envs.envs.cordis.names import draw_wording
from agent_envs.envs.cordis.questions.formal import formal_draft
from agent_envs.envs.cordis.questions.native import native_draft
from agent_envs.envs.cordis.questions.question import COUNT, FORMAL, Question
from agent_envs.envs.cordis.questions.wording import ANSWER_FORMS, ASKS

SIZES_BY_LEVEL = {1: (2, 4), 2: (8,), 3: (16,), 4: (24,), 5: (32,)}

# Close to the share that outcome counts have in the authors' release.
_COUNT_WEIGHT = 0.5


def generate_question(
    rng: random.Random, kinds: Sequence[tuple[str, str]], size: int, held_out: bool, two_schedules: bool = False
) -> Question:
    """A question of one of `kinds`, which are pairs of setting and family."""
    ((setting, family),) = rng.choices(kinds, [_COUNT_WEIGHT if family == COUNT else 1 for _, family in kinds])
    draft = None
    while draft is None:
        if setting == FORMAL:
            draft = formal_draft(rng, family, size, held_out)
        else:
            draft = native_draft(rng, family, size, held_out, two_schedules)
    ask = draw_wording(rng, ASKS[setting][family], held_out)
    ask = ask.format(items=draft.items, order=draft.order, orders="legal" if setting == FORMAL else "listed")
    prompt = f"{draft.setting}\n\n{ask}\n{ANSWER_FORMS[family]}"
    cluster = f"{rng.getrandbits(64):016x}"
    return Question(setting, family, size, cluster, prompt, draft.gold, draft.observables, draft.listed)
