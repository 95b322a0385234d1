"""How an executed plan is judged, in both environments."""

SUCCESS = "success"
NONMINIMAL_SUCCESS = "nonminimal_success"
COLLATERAL_CHANGE = "collateral_change"
MISSED_TARGET = "missed_target"
VERDICTS = (SUCCESS, NONMINIMAL_SUCCESS, COLLATERAL_CHANGE, MISSED_TARGET)


def verdict(*, on_target: bool, rest_intact: bool, minimal: bool) -> str:
    """The worst thing that is true of a plan."""
    if not on_target:
        return MISSED_TARGET
    if not rest_intact:
        return COLLATERAL_CHANGE
    return SUCCESS if minimal else NONMINIMAL_SUCCESS
