"""Makes one small seeded change to a piece of IR."""

import re

NUMBERS = ["0", "1", "2", "3", "8", "16", "24", "64", "128", "192", "257", "-1"]
KINDRED = [
    "f16 bf16 f32 f64",
    "index i1 i32 i64",
    "addi subi muli divui remui minsi maxsi shrsi andi",
    "addf subf mulf divf maxnumf",
    "sle slt sge sgt eq ne ule",
    "add mul max",
    "acc operand row column shared shared_t",
    "turn_wait turn_pass consumer_sync",
    "parallel reduction",
    "d0 d1 d2 d3 d4",
    "h m n d e",
    "i j",
    "maximumf minimumf addf",
    "exp exp2 log tanh",
    "oeq une ogt olt",
]


def replace_one(draw, text, pattern, choose):
    match = draw.choice(list(re.finditer(pattern, text)) or [None])
    return text[: match.start()] + choose(match) + text[match.end() :] if match else text


def mutate(draw, text):
    lines = text.splitlines(keepends=True)
    line, kind = draw.randrange(len(lines)), draw.randrange(7)
    words = draw.choice(KINDRED).split()
    word = rf"\b({'|'.join(words)})\b"
    if kind == 0:
        return "".join(lines[:line] + lines[line + 1 :])
    if kind == 1:
        lines.insert(max(0, line + draw.randint(-4, 4)), lines.pop(line))
        return "".join(lines)
    if kind == 2:
        return replace_one(
            draw, text, r"(?<![%#\w.])-?\d+(?![\w.])", lambda _: draw.choice(NUMBERS)
        )
    if kind == 3:
        return replace_one(draw, text, word, lambda _: draw.choice(words))
    if kind == 4:
        # Changing a size or a word everywhere tends to leave the IR valid.
        old, new = draw.choice([draw.sample(words, 2), draw.sample(NUMBERS, 2)])
        return re.sub(rf"(?<![%\da-wyz]){old}(?![\da-wyz])", new, text)

    def earlier_value(match):
        return draw.choice(re.findall(r"%\w+", text[: match.start()])[-30:] or ["%0"])

    return replace_one(draw, text, r"%\w+\b(?! =|:)", earlier_value)
