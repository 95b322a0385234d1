"""What one action does: strikes, skills and the passives that they set off.

Products are truncated as floats, as in upstream's C++: `int(170 * 0.7)` is 118, where integers would give 119.
"""

from collections.abc import Callable, Sequence

from agent_envs.envs.cardgame.species import MAX_HP, STRIKING_USES, Fish

DODGE_CHANCE = 0.3
LOW_HP = 120
HEALING = 20
INFIGHT_BONUS = 140
GUARD_BONUS = 20
DEFLECT_BONUS = 40
WOUND_PER_BONUS = 200

#: Kind, seat, slot and damage. `hit` is direct damage and `splash` indirect; the other kinds are passives, with 0.
Event = tuple[str, int, int, int]
#: Seat, slot and the damage announced, before any passive.
Aim = tuple[int, int, int]


class Combat:
    """Resolves one action. `living` is each side's fish at its start: deaths count only once it is over."""

    def __init__(self, living: Sequence[Sequence[Fish]], roll: Callable[[], float]) -> None:
        self.living = living
        self.roll = roll
        self.aims: list[Aim] = []
        self.events: list[Event] = []

    def attack(self, fish: Fish, enemy: Fish) -> str:
        """Make a normal attack. Returns the kind of action that both sides see."""
        self._strike(fish, enemy, fish.atk // 2)
        return "normalattack"

    def use_skill(self, fish: Fish, mate: Fish | None, enemy: Fish | None) -> str:
        """Use a skill on legal targets. Returns the kind of action that both sides see."""
        match fish.skill, mate, enemy:
            case "splash", _, _:
                return self._strike_all(fish, 70)
            case "surge", _, _:
                return self._strike_all(fish, int(fish.atk * 0.35))
            case "infight", Fish() as victim, _:
                self.aims.append((victim.seat, victim.slot, 75))
                self._receive(victim, 75)
                fish.base_atk += INFIGHT_BONUS
                return "infight"
            case "guard", Fish() as friend, _:
                friend.guard = True
                fish.base_atk += GUARD_BONUS
            case "mend", Fish() as friend, _:
                friend.mend = True
                fish.uses += 1
            case "share", Fish() as friend, _:
                friend.share = True
                fish.uses += 1
                if fish.uses <= STRIKING_USES:
                    return self._strike_all(fish, 35)
        if enemy is None:
            return "subtle"
        self._strike(fish, enemy, int(fish.atk * (1.4 if enemy.hp < 160 else 1.2)) if fish.skill == "hunt" else 120)
        return "crit"

    def _strike_all(self, attacker: Fish, damage: int) -> str:
        for target in self.living[1 - attacker.seat]:
            self._strike(attacker, target, damage)
        return "aoe"

    def _strike(self, attacker: Fish, target: Fish, damage: int) -> None:
        self.aims.append((target.seat, target.slot, damage))
        self._receive(target, damage, attacker)
        if target.hp < LOW_HP:
            for mate in self.living[target.seat]:
                if mate.passive == "counter" and mate is not target:
                    self._note("counter", target)  # Naming the mate would give its species away.
                    self._receive(attacker, 30)

    def _receive(self, fish: Fish, damage: int, attacker: Fish | None = None) -> None:
        passive = fish.passive
        kind = "hit" if attacker else "splash"
        if passive in ("dodge", "shell") and self._evades(fish):
            self._note("reduce", fish)
            self._note(kind, fish)
            return
        if attacker:
            damage = self._soften(fish, damage)
        fish.hp -= damage
        fish.wound += damage
        self.events.append((kind, fish.seat, fish.slot, damage))
        if attacker and fish.mend and fish.hp > 0:
            fish.mend = False
            self._heal(fish)
        if passive == "deflect":
            bonuses, fish.wound = divmod(fish.wound, WOUND_PER_BONUS)
            fish.base_atk += DEFLECT_BONUS * bonuses
        elif passive == "regrow" and fish.hp > 0:
            self._heal(fish)
        elif passive == "explode" and attacker and fish.hp <= 0:
            self._note("explode", fish)
            self._receive(attacker, 40)
        elif passive == "sting" and attacker and fish.hp < LOW_HP:
            self._note("counter", fish)
            self._receive(attacker, 30)

    def _evades(self, fish: Fish) -> bool:
        if fish.passive == "shell" and fish.shells:
            fish.shells -= 1
            return True
        return self.roll() < DODGE_CHANCE

    def _soften(self, fish: Fish, damage: int) -> int:
        """What is left of direct damage after deflecting, guarding and sharing."""
        has_mates = len(self.living[fish.seat]) > 1
        if fish.passive == "deflect" and has_mates:
            damage = self._spread(fish, damage)
        if fish.guard:
            fish.guard = False
            self._note("reduce", fish)
            damage = int(damage * 0.3)
        if fish.share and has_mates:
            fish.share = False
            damage = self._spread(fish, damage)
        return damage

    def _spread(self, fish: Fish, damage: int) -> int:
        team = self.living[fish.seat]
        self._note("deflect", fish)
        part = int(damage * 0.3) // (len(team) - 1)
        for mate in team:
            if mate is not fish:
                self._receive(mate, part)
        return int(damage * 0.7)

    def _heal(self, fish: Fish) -> None:
        self._note("heal", fish)
        fish.hp = min(MAX_HP, fish.hp + HEALING)

    def _note(self, kind: str, fish: Fish) -> None:
        self.events.append((kind, fish.seat, fish.slot, 0))
