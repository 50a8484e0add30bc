"""What each known mistake is called in the class report, and what the student is told about it."""

from collections.abc import Sequence
from typing import Any

from doublesix.checking import Mistake, Verdict


class Slip(Mistake):
    """A mistake from the table below. Two of one `kind` are the same mistake, in whichever part they show."""

    key: str
    kind: str


def hint(key: str, kind: str = "", /, **facts: Any) -> Slip:
    name, *message = _HINTS[key]
    slip = Slip(" ".join(message).format(**facts), name.format(**facts))
    slip.key, slip.kind = key, kind or key
    return slip


def together(share: float, said: Sequence[Mistake]) -> Verdict:
    names = dict.fromkeys(one.name for one in said if one.name)
    return Verdict(share, " ".join(one.message for one in said), tuple(names))


# fmt: off
_HINTS = {
    # Any matrix
    "shape": ("have a matrix of the wrong shape",
        "`{name}` has shape {shape}. It needs a row and a column for each square: (40, 40)."),
    "zeros": ("hand in a matrix of zeros", "Every entry of `{name}` is 0."),
    "integers": ("keep probabilities in an array of integers",
        "Every entry of `{name}` is 0. It is an array of integers, which cuts any fraction down to 0."),
    "placeholder": ("hand in a placeholder for a matrix",
        "`{name}` does not describe moves around the board yet. Row i should spread its probability over the squares",
        "that one turn from square i can reach, and be 0 elsewhere."),
    "unchanged": ("hand in an earlier matrix unchanged",
        "`{name}` has the same moves as `{old}`: this part's rule is not in it."),
    "41 states": ("use 41 states",
        "It has 41 states. The shape should be (40, 40): one state for each square, numbered from 0 to 39."),
    "shifted": ("count the squares from 1",
        "Its special squares are all one place off, as if counting from 1. GO is row and column 0, and Jail is 10."),
    "columns": ("transpose the matrix",
        "It is transposed, so read by rows it moves the player backwards. `P[i, j]` goes from i to j: it is the",
        "rows, not the columns, that should each hold one square's moves and sum to 1."),
    "stuck on 30": ("leave row 30 {fault}",
        "Row 30 is {fault}, so a player who started on Go To Jail would never move on. Make it a jump to Jail, a",
        "roll from 30 or a roll from 10."),
    "row 30": ("have a wrong row 30",
        "Row 30 is none of the three choices: a jump to Jail, a roll from 30 or a roll from 10."),
    "entry": ("",
        "It gives a turn from square {start} to square {end} the probability {seen:.6g}, which is {fault}. The wrong",
        "entries are in {where}."),
    "never adds": ("overwrite probabilities that should add up",
        "Where a turn can end on a square in several ways, it holds only one of them, as `=` in place of `+=` would."),
    # The dice
    "even totals": ("make all totals equally likely",
        "Every total from 2 to 12 is equally likely in it. Count the ways to roll 2, and the ways to roll 7."),
    "one die": ("roll one die", "It moves by one die. A turn rolls two."),
    "no six": ("never roll a six", "Its dice show 1 to 5, and never show a 6."),
    "from zero": ("roll dice that show 0 to 5", "Its dice show 0 to 5, not 1 to 6."),
    "unordered": ("ignore the order of the dice",
        "It counts a 1 and a 2 once, but two dice can show them in two ways."),
    "overwritten": ("overwrite probabilities that should add up",
        "Each total has the probability of a single roll, but several rolls give the same total and should add up."),
    "counts": ("leave counts in the matrix", "It holds integer counts of rolls, not probabilities."),
    "no twelve": ("never roll twelve", "It has no move of 12."),
    "off by one": ("move one square too far or too short", "Every move is one square off."),
    "rounded": ("round the probabilities", "Its probabilities are rounded. Let Python work out the fractions."),
    "no wrap": ("lose the moves that pass GO", "Moves that pass GO are missing. After square 39 comes square 0."),
    "stop at 39": ("stop at square 39", "Moves that should pass GO stop on 39. After square 39 comes square 0."),
    "wrong wrap": ("wrap wrongly at GO",
        "Moves that pass GO end one square off. The board has 40 squares, and 0 follows 39."),
    "period": ("find the wrong period",
        "`period` is {period:g}, which is not right. The period is the greatest common divisor of the numbers of",
        "turns in which the player can return to GO."),
    # Jail and the cards
    "ends on 30": ("let turns end on square 30",
        "Turns still end on square 30. A player who lands there goes to Jail in the same turn, so it is column 30",
        "that has to be emptied."),
    "wrong jail": ("put Jail on the wrong square", "Go To Jail leads to square {square} in it. Jail is square 10."),
    "left on 30": ("leave probability on square 30",
        "Column 30 does not lose what Jail (10) gains. No turn ends on Go To Jail."),
    "lost on 30": ("drop the turns that land on square 30",
        "The turns that land on Go To Jail (30) have vanished from it. They should end on Jail (10)."),
    "no visits": ("overwrite the visits to Jail",
        "Column 10 has lost the turns that only visit Jail. Add to that column, and do not overwrite it."),
    "held": ("keep the player in jail",
        "A player on Jail (10) stays there. In this model they roll and move on at the next turn."),
    "rule dropped": ("drop {rule} from a later model",
        "{rule} is missing from it. Each part keeps the rules of the parts before."),
    "card missing": ("leave out a {deck} card", "The {deck} card that leads to {where} is missing."),
    "square missing": ("leave out a {deck} square", "No card is drawn on {where}."),
    "deck size": ("miscount the {deck} deck",
        "It draws from {size} {deck} cards. The deck has 16, counting those that leave you where you are."),
    "stays": ("miscount the cards that do not move you",
        "The probability of staying on a card square does not fit the cards that move you."),
    "card to 30": ("send a jailed player to square 30",
        "The card that sends you to Jail leads to square 30 in it. Jail is square 10."),
    "one railroad": ("count the railroad card once", "It has one card for the next railroad, and the deck has two."),
    "behind": ("go to the {what} behind",
        "From Chance ({square}) it goes to the {what} behind. The next {what} is the first one ahead, passing GO if",
        "need be."),
    "forward three": ("go forward three", "The card that should go back three squares moves forward in it."),
    "other cards": ("use other squares for the Chance cards",
        "Its Chance cards advance to {theirs}, where this assignment's cards name {ours}."),
    "twice": ("draw two Chance cards in a turn", "A player who stays on Chance draws a second Chance card in it."),
    "one card": ("draw no card after going back three",
        "It misses one way to draw a Community Chest card: going back three from Chance (36) to square 33."),
    # Distributions
    "pi shape": ("have a distribution of the wrong shape",
        "`{name}` has shape {shape}. It needs one probability for each of the 40 squares."),
    "pi zero": ("find π to be zero", "`{name}` is all zeros. That solves πP = π, but π must also sum to 1."),
    "pi not finite": ("have nan or inf in π", "`{name}` holds nan or inf."),
    "pi complex": ("have a complex π", "`{name}` has entries with an imaginary part."),
    "pi unfounded": ("", "`{name}` is not right, and this part has no matrix that it could follow from."),
    "pi flat": ("take the right eigenvector for π",
        "`{name}` is the same on every square. That solves Pπ = π, but the equation is πP = π, which is Pᵀπ = π with",
        "the transpose."),
    "pi sum": ("do not normalise π", "It also sums to {total:.4g}, not to 1."),
    "pi scale": ("do not normalise π",
        "`{name}` has the right proportions, but it sums to {total:.4g}. Scale it to sum to 1."),
    "pi squared": ("square the eigenvector",
        "`{name}` is in proportion to the square of each probability, not to the probability itself."),
    "pi old": ("reuse an earlier π", "`{name}` is the distribution of `{old}`, not of this part's matrix."),
    "pi rough": ("find π only roughly",
        "`{name}` is close, but not right to four decimal places: one more turn changes its entry {square} from",
        "{now:.5g} to {then:.5g}."),
    "pi moves": ("have a π that is not invariant",
        "`{name}` is not invariant for your matrix: one more turn changes its entry {square} from {now:.5g} to",
        "{then:.5g}."),
    # Any number
    "percentage": ("give a percentage", "It is a percentage. Give a probability, from 0 to 1."),
    "few figures": ("round too far", "It is rounded too far. Keep four significant figures or more."),
    "close": ("are close, but not to four figures", "It is within 3%, but not right to four significant figures."),
    "old model": ("use an earlier model", "It comes from an earlier part's model. Use the full model of part (d)."),
    "dice only": ("use an earlier model", "It takes all squares to be equally likely. Use the full model of part (d)."),
    "in place": ("change an earlier answer in place",
        "It follows from what is in {names} now, which later code has changed since it was checked. Work on a copy."),
    "published": ("use other squares for the Chance cards",
        "It is the answer for Chance cards that advance to other squares. Use the cards that part (c) lists."),
    # The race against Jail
    "visits": ("count visits to Jail as being sent there",
        "It treats every turn that ends on square 10 as being sent to Jail. A roll that lands there is only a visit,",
        "and the race goes on."),
    "not 30": ("let the race go on after Go To Jail", "It lets the race go on after Go To Jail (30), which ends it."),
    "not chance": ("let the race go on after a Chance card to Jail",
        "It lets the race go on after a Chance card sends the player to Jail."),
    "not chest": ("let the race go on after a Community Chest card to Jail",
        "It lets the race go on after a Community Chest card sends the player to Jail."),
    "only 30": ("forget that cards send you to Jail", "It counts only Go To Jail (30). Cards send you to Jail too."),
    "complement": ("find the chance that Jail comes first", "It is the probability that Jail comes first."),
    "long run": ("give π for a hitting probability",
        "It is the long-run share of turns on that square. The question is which of two things happens first."),
    "endless": ("find the target certain", "It says that Jail never comes first, but it can."),
    "cut short": ("stop the race too soon",
        "It is the probability of winning within {turns} turns. The race goes on for as long as it takes."),
    "old target": ("aim for another square", "It is the probability for {theirs}. This assignment's target is {ours}."),
    "other target": ("aim for another square",
        "It is the probability for {theirs}. This assignment's target is {ours}."),
    # Rents
    "no group": ("name no colour group", "`{name}` should be one of the names in `RENTS`, not {text!r}."),
    "wrong group": ("pick the wrong group", "`{name}` is not the group that earns most."),
    "runner-up": ("pick the wrong group", "It is one group's expected rent, but another group earns more."),
    "other group": ("pick the wrong group", "`{name}` is not the group that earns most by your own π."),
    "guess": ("", "`{name}` counts only beside a rent that is near the right one, from a model with all the rules."),
    "other rents": ("mix up base and hotel rents", "It uses the other column of rents."),
    "doubled": ("double the rents", "It doubles the rents. Take them as the table gives them."),
    "averaged": ("average over a group",
        "It is an average over a group's squares. The owner collects from all of them."),
    "one square": ("take the best square for the best group", "It is the income of one square, not of a whole group."),
    "all at once": ("charge a whole group's rent at once",
        "It charges the whole group's rents on each of its squares. A turn pays only for the square it ends on."),
    "next square": ("count the squares from 1",
        "It takes each probability from the next square along. `pi_full[i]` belongs to square i."),
    # Jailed by Community Chest
    "stayed": ("confuse ending on Community Chest with landing there",
        "It starts from the turns that end on Community Chest. Those who are sent away drew a card too, but did not",
        "end there."),
    "share": ("give a share of all jailings",
        "It is a share of the times that the player goes to Jail. The question asks for a probability per turn."),
    "any card": ("count every Community Chest card",
        "It is the probability of drawing any Community Chest card. Only one of them sends you to Jail."),
    "two cards": ("count two cards for Jail", "It counts two of the 16 cards. Only one leads to Jail."),
    "per card": ("give the chance per card", "It is the probability once a card is drawn. Most turns draw none."),
}
# fmt: on
