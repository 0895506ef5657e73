"""Seeded random DAG programs, with groups, labels, mapping, setups and teardowns."""

import itertools
import random

_DEEPEST = 2


def program(seed):
    writer = _Writer(random.Random(seed))
    return "\n".join(["@task", "def f(a): ...", "with DAG('d') as d:", *writer.block(0)])


class _Writer:
    def __init__(self, chance):
        self._chance, self._numbers, self._nodes = chance, itertools.count(1), []

    def block(self, depth):
        weights = {self._task: 6, self._function: 3, self._edge: 7}
        if depth < _DEEPEST:
            weights |= {self._group: 3, self._setup: 1, self._group_function: 1}
        count = self._chance.randint(0, 3) if depth else self._chance.randint(4, 7)
        kinds = self._chance.choices(list(weights), list(weights.values()), k=count)
        return [f" {line}" for kind in kinds for line in kind(depth + 1)] or [" pass"]

    def _task(self, depth):
        role = self._chance.choice([""] * 6 + [".as_setup()", ".as_teardown()"])
        name = self._new("t")
        return [f"{name} = Op(task_id='{name}'){role}"]

    def _function(self, depth):
        call = self._chance.choice(["f({})", "f({})", "f.expand(a={})"]).format(self._argument())
        return [f"{self._new('x')} = {call}"]

    def _edge(self, depth):
        if len(self._nodes) < 2:
            return []
        one, *others = self._chance.sample(self._nodes, min(3, len(self._nodes)))
        side = self._chance.choice([others[0]] * 3 + [f"[{', '.join(others)}]"])
        parts = self._chance.choice([[one, side]] * 3 + [[one, "Label('l')", side], [side, one]])
        return [self._chance.choice([" >> ", " >> ", " << "]).join(parts)]

    def _group(self, depth):
        body, name, prefix = self.block(depth), self._new("g"), self._chance.random() < 0.8
        return [f"with TaskGroup('{name}', prefix_group_id={prefix}) as {name}:", *body]

    def _setup(self, depth):
        body, first, last = self.block(depth), self._new("t"), self._new("t")
        return [
            f"{first} = Op(task_id='{first}').as_setup()",
            f"{last} = Op(task_id='{last}').as_teardown()",
            f"with {first} >> {last}:",
            *body,
        ]

    def _group_function(self, depth):
        outside = list(self._nodes)
        call = self._chance.choice(["(1)", f".expand(a={self._argument()})"])
        body, self._nodes = self.block(depth), outside
        name = self._new("g")
        return ["@task_group", f"def {name}_(a):", " f(a)", *body, f"{name} = {name}_{call}"]

    def _argument(self):
        return self._chance.choice(["[1]", *(node for node in self._nodes if node[0] == "x")])

    def _new(self, prefix):
        self._nodes.append(f"{prefix}{next(self._numbers)}")
        return self._nodes[-1]
