"""Makes functions as people write them in Python, with no thought of types."""

import random

# Each array's element type, and the values that it is filled with.
ARRAYS = {
    "pixels": ("uint8", [0, 1, 7, 100, 128, 200, 254, 255]),
    "deltas": ("int8", [-128, -127, -3, 0, 1, 100, 127]),
    "samples": ("int16", [-32768, -300, -1, 0, 255, 20000, 32767]),
    "depths": ("uint16", [0, 1, 255, 256, 1000, 40000, 65535]),
    "scores": ("int32", [-1000000, -70000, -5, 0, 3, 65536, 2000000]),
    "ids": ("uint32", [0, 1, 5, 300, 70000, 16777217]),
    "halves": ("float16", [-512.0, -0.25, 0.0, 1.0, 33.5, 1024.0, 2048.0]),
}
LENGTH = 12
# What a function returns: this many integers, and then a float.
INTEGERS = 3


class Program:
    """`text` defines the function `name`, of the arrays and of `n`, their length."""

    def __init__(self, seed):
        self.name, self.dice = f"p{seed}", random.Random(seed)
        # Only such a program has arithmetic in uint32.
        self.is_unsigned = self.dice.random() < 0.25
        self.integers, self.indices, self.lines = [], [], []
        self.changing = [f"v{k}" for k in range(INTEGERS)]
        for name in self.changing:
            self.add(1, f"{name} = {self.pick(0, 0, 0, 1, -1, 255, 1000, 100000)}")
        self.add(1, f"total = {self.pick('0', '0.0', '0.5')}")
        self.integers += self.changing
        for _ in range(self.pick(1, 1, 2)):
            self.loop(1)
        for _ in range(self.pick(0, 1, 2)):
            self.statement(1)
        divisor = self.pick("1", "n", "max(v0, 1)", "9")
        self.add(1, f"return {', '.join(self.changing)}, total / {divisor}")
        self.text = f"def {self.name}({', '.join(ARRAYS)}, n):\n" + "".join(self.lines)

    def pick(self, *choices):
        return self.dice.choice(choices)

    def add(self, depth, line):
        self.lines.append("    " * depth + line + "\n")

    def index(self):
        if self.indices and self.dice.random() < 0.85:
            i = self.dice.choice(self.indices)
            return self.pick(i, i, i, f"{i} - 1", f"max({i} - 1, 0)", f"n - 1 - {i}")
        return self.pick("0", "3", "-1")

    def element(self):
        names = ["pixels", "pixels", "pixels", "depths"]
        names += ["ids"] if self.is_unsigned else ["deltas", "samples", "scores"]
        return f"{self.dice.choice(names)}[{self.index()}]"

    def leaf(self):
        if self.dice.random() < 0.6:
            return self.element()
        return self.dice.choice([*self.integers, "n"])

    def literal(self):
        return self.pick(1, 2, 3, 8, 10, 16, 100, 127, 128, 255, 256, 1000)

    def table(self):
        entries = self.pick("-1, 0, 1", "1, 2, 1", "77, 150, 29", "0, 300, 70000")
        return f"({entries})[{self.leaf()} % 3]"

    def packed(self):
        low, high = (f"pixels[{self.index()}]" for _ in range(2))
        count = self.pick(8, 16, 24 if self.is_unsigned else 20)
        return f"({high} << {count} | {low})"

    def value(self, depth):
        if depth == 0:
            return self.leaf()
        a = self.value(depth - 1)

        def b():
            return self.value(depth - 1)

        # The product of two uint16 is a uint32.
        def factor():
            return b() if self.is_unsigned else f"pixels[{self.index()}]"

        return self.pick(
            lambda: a,
            lambda: f"({a} + {b()})",
            lambda: f"({a} - {b()})",
            lambda: f"({a} * {factor()})",
            lambda: f"({a} {self.pick('+', '-', '*', '//')} {self.literal()})",
            lambda: f"({self.literal()} - {a})",
            lambda: f"({a} % {self.pick(2, 7, 100)})",
            lambda: f"({a} // max({b()}, 1))",
            lambda: f"(({a} & 15) - 8)",
            lambda: f"({a} {self.pick('<<', '>>')} {self.pick(1, 4, 8)})",
            lambda: f"({a} {self.pick('&', '|', '^')} {b()})",
            lambda: f"{self.pick('min', 'max')}({a}, {b()})",
            lambda: f"{self.pick('min', 'max')}({a}, {self.pick(0, 1, 100)})",
            lambda: f"abs({a} - {b()})",
            lambda: f"-{a}",
            lambda: f"{self.pick('pixels', 'deltas')}[{self.index()}] ** 2",
            lambda: f"(-1 if {self.condition()} else 1) * {a}",
            lambda: f"({a} if {self.condition()} else {self.pick(0, 1, b())})",
            lambda: f"(({self.condition()}) * {a})",
            lambda: f"({self.table()} * {a})",
            lambda: f"sum(({a}, {b()}, {self.element()}))",
            self.packed,
        )()

    def condition(self):
        other = self.pick(self.leaf(), self.literal(), 0)
        return f"{self.leaf()} {self.pick('<', '>', '>=', '==', '!=')} {other}"

    def statement(self, depth):
        name, half = self.dice.choice(self.changing), f"halves[{self.index()}]"
        kind = self.dice.random()
        if kind < 0.15 and depth < 3:
            self.add(depth, f"if {self.condition()}:")
            self.statement(depth + 1)
            if self.dice.random() < 0.4:
                self.add(depth, "else:")
                self.statement(depth + 1)
        elif kind < 0.2 and depth < 3:
            self.loop(depth)
        elif kind < 0.4:
            term = self.pick(half, half, self.element(), f"{half} * {self.element()}")
            self.add(depth, f"total += {term}")
        else:
            value = self.value(self.pick(0, 1, 1, 2))
            update = self.pick(
                f"+= {value}",
                f"+= {value}",
                f"-= {value}",
                f"= {value}",
                f"+= {self.pick(1, 1, 40, 300)}",
                f"+= {self.condition()}",
                f"= {self.pick('min', 'max')}({name}, {value})",
                f"= ({name} * 31 + {value}) % 1009",
            )
            self.add(depth, f"{name} {update}")

    def loop(self, depth):
        i = f"i{len(self.lines)}"
        over = self.pick(
            "range(n)",
            "range(n)",
            "range(9)",
            "range(n - 1, -1, -2)",
            f"range({self.element()} % 12)",
            "(0, 1, 2)",
            None,
        )
        if over:
            self.add(depth, f"for {i} in {over}:")
        else:
            self.add(depth, f"{i} = 0")
            self.add(depth, f"while {i} < n:")
        self.indices.append(i)
        self.integers.append(i)
        for _ in range(self.pick(1, 2, 3)):
            self.statement(depth + 1)
        if not over:
            self.add(depth + 1, f"{i} += 1")
        self.indices.pop()
        self.integers.pop()
