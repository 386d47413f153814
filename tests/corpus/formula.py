"""Works out a printed formula from the printed values, as its reader would."""
import ast
import operator
import re

from staging.words import signed


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: quotient,
             ast.Mod: lambda a, b: a - b * quotient(a, b), ast.LShift: operator.lshift, ast.RShift: operator.rshift,
             ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.USub: operator.neg,
             ast.Invert: operator.invert}
FUNCTIONS = {"min": min, "max": max, "unsigned": lambda a: a % 2**32, "uint64_t": lambda a: a % 2**64,
             "int": lambda a: signed(a, 32), "int64_t": lambda a: signed(a, 64)}


def value_of(node):
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))
    if isinstance(node, ast.UnaryOp):
        return OPERATORS[type(node.op)](value_of(node.operand))
    if isinstance(node, ast.Call):
        return FUNCTIONS[node.func.id](*map(value_of, node.args))
    return ast.literal_eval(node)


def evaluate(origin):
    """None when it has a name without a value."""
    values = {one["name"]: one["value"] for one in [*origin["inputs"], origin["base"]] if one}
    names = "|".join(map(re.escape, sorted(values, key=len, reverse=True))) or "$^"
    text = re.sub(rf"(?<![\w.])({names})(?![\w.])", lambda name: f"({values[name[0]] or 'unknown'})", origin["text"])
    try:
        return value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError):
        return None
