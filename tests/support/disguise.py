"""What a student may do to copied code, done by machine."""

import ast
import builtins

ASKED_FOR = {"miniopoly_turn", "miniopoly_game", "turns", "final_cash", "p_bankrupt", "CARD_SQUARES"}


def disguised(answers, rng):
    """The code answers with new names, layout and comments, added prints, and the functions in a new order."""
    trees = {key: _parsed(source) for key, source in answers.items() if key != "trust"}
    nodes = [node for tree in trees.values() if tree for node in ast.walk(tree)]
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef) and node.col_offset == 0}
    own -= {*ASKED_FOR, *dir(builtins), *(node.arg for node in nodes if isinstance(node, ast.keyword))}
    names = {name: f"v{rng.randrange(10**6)}" for name in sorted(own)}
    for node in nodes:
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"]}.get(type(node), []):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    return {key: _rewritten(tree, rng) if tree else answers[key] for key, tree in trees.items()}


def _parsed(source):
    try:
        return ast.parse(source)
    except SyntaxError:
        return None


def _rewritten(tree, rng):
    places = [at for at, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef)]
    for at, node in zip(places, [tree.body[at] for at in places[::-1]], strict=True):
        tree.body[at] = node
    for block in [tree, *(node for node in tree.body if isinstance(node, ast.FunctionDef))]:
        block.body.insert(rng.randint(0, len(block.body)), ast.parse("print('here', (1, 2), end='')").body[0])
    lines = ast.unparse(tree).split("\n")
    return "\n".join(line + rng.choice(["", "", "  # my own step", "\n"]) for line in lines)
