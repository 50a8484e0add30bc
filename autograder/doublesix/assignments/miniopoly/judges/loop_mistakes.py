"""What the watched games show of the student's loop."""

from collections.abc import Iterator
from typing import Any

from doublesix.checking import Mistake
from ..rules import Rules
from .costs import LOOP
from .mistakes import dollars

Game = dict[str, Any]


def no_loop(watched: list[Game]) -> Mistake | None:
    ran = [game for game in watched if not game["crash"]]
    if not ran:
        return Mistake(*watched[0]["crash"])
    if not any(game["given"] for game in ran):
        return Mistake(
            "`miniopoly_game` never calls `miniopoly_turn`. Play the game by calling that function once for each turn.",
            "play the game without miniopoly_turn",
        )
    if len({game["result"] for game in ran}) == 1 and ran[0]["result"] is not None:
        return Mistake(
            f"`miniopoly_game` returns {dollars(ran[0]['result'])} whatever happens in its turns. "
            "Keep the state and cash that each turn returns, and return the last cash.",
            "ignore what the turn returns",
        )
    return None


def mistakes(watched: list[Game], rules: Rules) -> dict[str, Mistake]:
    """The first mistake in each property of the loop."""
    found: dict[str, Mistake] = {}
    for game in watched:
        for name, mistake in _mistakes(game, rules):
            found.setdefault(name, mistake)
    if "result" in found:  # which also explains a wrong result after bankruptcy
        found.setdefault("passing_on", found.pop("result"))
    elif "zero" in found:
        found.setdefault("game_over", found["zero"])
    return {name: found[name] for name in LOOP if name in found}


def _mistakes(game: Game, rules: Rules) -> Iterator[tuple[str, Mistake]]:
    given, returned, ruin = game["given"], game["returned"], game["ruin"]
    call = f"`miniopoly_game({game['turns'] or ''})`"
    ruined = ruin is not None and len(returned) >= ruin
    if game["crash"]:
        yield "game_over" if ruined else "game_length", Mistake(*game["crash"])
        return
    pairs = zip([[0, rules.start_cash], *returned], given, strict=False)
    if any(before != after == before[::-1] for before, after in pairs):
        text = "Your game swaps the state and the cash. The turn takes and returns them in the order `state, cash`."
        yield "passing_on", Mistake(text, "swap the state and the cash")
        return
    if given and given[0] != [0, rules.start_cash]:
        text = f"Your game starts {_place(given[0])}, but the player starts on GO with ${rules.start_cash}."
        yield "game_start", Mistake(text, "start the game wrongly")
    wanted = game["turns"] or rules.turns
    if not ruin and len(given) != wanted:
        played = "never stops playing" if game["result"] is None else f"plays {len(given)}"
        text = f"{call} should play {wanted} turn{'s' * (wanted > 1)} if the player survives, but it {played}."
        if 0 < len(returned) < wanted - 1:
            text += f" The last of our scripted turns ended {_place(returned[-1])}."
        fixed = game["turns"] and len(given) == rules.turns
        yield "game_length", Mistake(text, "ignore the turns argument" if fixed else "play too few or too many turns")
    for number, (before, after) in enumerate(zip(returned[: ruin and ruin - 1], given[1:], strict=False), 1):
        if before != after:
            text = f"Our scripted turn {number} ended {_place(before)}, but the next began {_place(after)}."
            yield (
                "passing_on",
                Mistake(f"{text} Give each turn the last one's result.", "do not pass a turn's result on"),
            )
    if game["result"] is None:
        return
    if not ruined and returned and game["result"] != returned[-1][1]:
        text = f"Our last scripted turn ended {_place(returned[-1])}, but {call} returned {game['result']:g}."
        yield "result", Mistake(f"{text} It should return the final cash.", "do not return the final cash")
    if not ruined or game["result"] in (0, returned[ruin - 1][1]):  # a debt is the turn's mistake
        return
    if given[ruin : ruin + 1] == [returned[ruin - 1]] and any((cash or 0) > 0 for _, cash in returned[ruin:]):
        text = f"Our scripted turn {ruin} ended {_place(returned[ruin - 1])}, but your game played on and let the "
        text += "player recover. Bankruptcy ends the game."
        yield "game_over", Mistake(text, "let a bankrupt player recover")
    else:
        text = f"The player went bankrupt on our scripted turn {ruin}, but {call} returned {game['result']:g}, not 0."
        yield "zero", Mistake(text, "do not report bankruptcy as 0")


def _place(pair: list[float | None]) -> str:
    square, cash = pair
    if cash is None:
        return "with something that is not a number"
    return f"{'on no square' if square is None else f'on square {square:g}'} with {dollars(cash)}"
