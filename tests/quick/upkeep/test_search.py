import math
import random

import pytest

from leoflow_compat.upkeep.search import Search, differing


class World:
    """Releases are whole numbers. `drags` gives the release of another that a release needs."""

    def __init__(self, is_red, drags=None, unresolvable=()):
        self.is_red = is_red
        self.drags = drags or {}
        self.unresolvable = unresolvable
        self.run = set()

    def resolve(self, start, moves):
        pins = {name: pin for name, pin in {**start, **moves}.items() if pin}
        for (name, since), (other, least) in self.drags.items():
            if int(pins[name]) >= since and int(pins[other]) < least:
                pins[other] = str(least)
        return None if any(pin in self.unresolvable for pin in pins.items()) else pins

    def passes(self, pins):
        self.run.add(frozenset(pins.items()))
        return not self.is_red({name: int(pin) for name, pin in pins.items()})

    def releases(self, name, start, end):
        step = 1 if int(start) < int(end) else -1
        return [str(number) for number in range(int(start) + step, int(end), step)]

    def search(self, good, bad):
        return Search(self.resolve, self.passes, self.releases).between(good, bad)


def random_ends(rng):
    names = [f"p{number}" for number in rng.sample(range(99), rng.randint(1, 40))]
    pairs = {name: rng.sample(range(1, 200), 2) for name in names}
    return [{name: str(pair[end]) for name, pair in pairs.items()} for end in (0, 1)]


def test_search_finds_any_planted_upgrade_or_downgrade_in_logarithmic_runs():
    for seed in range(300):
        rng = random.Random(seed)
        good, bad = random_ends(rng)
        culprit = rng.choice(list(good))
        path = [*World(None).releases(culprit, good[culprit], bad[culprit]), bad[culprit]]
        broken = path[rng.randrange(len(path)) :]
        good["gone"], bad["new"] = "1", "1"
        world = World(lambda pins, name=culprit, broken=broken: str(pins[name]) in broken)

        found = world.search(good, bad)

        assert (found.package, found.bad[culprit], found.untried) == (culprit, broken[0], []), seed
        assert differing(found.good, found.bad) == [culprit]
        limit = math.ceil(math.log2(len(good) + 1)) + math.ceil(math.log2(len(path)))
        assert len(world.run) <= limit


def test_search_never_leaves_the_first_bad_release_out_when_some_cannot_resolve():
    for seed in range(300):
        rng = random.Random(seed)
        first_bad = rng.randint(2, 30)
        skipped = {("a", str(number)) for number in rng.sample(range(2, 30), rng.randint(0, 28))}
        world = World(lambda pins, first_bad=first_bad: pins["a"] >= first_bad, None, skipped)

        found = world.search({"a": "1"}, {"a": "30"})

        assert str(first_bad) in [*found.untried, found.bad["a"]], seed
        assert {("a", version) for version in found.untried} <= skipped


@pytest.mark.parametrize("culprit", ["a", "z"])
@pytest.mark.parametrize(("dragger", "dragged"), ["az", "za"])
def test_search_tells_a_package_from_one_that_it_drags_along(culprit, dragger, dragged):
    for first_bad in range(2, 21):
        world = World(lambda pins, n=first_bad: pins[culprit] >= n, {(dragger, 5): (dragged, 15)})
        found = world.search({"a": "1", "z": "1"}, {"a": "20", "z": "20"})
        assert (found.package, found.bad[culprit]) == (culprit, str(first_bad))


@pytest.mark.parametrize(
    ("culprit", "is_red"), [("new", lambda p: "new" in p), ("gone", lambda p: "gone" not in p)]
)
def test_search_blames_a_package_that_was_added_or_removed(culprit, is_red):
    found = World(is_red).search(
        {"a": "1", "gone": "1", "z": "1"}, {"a": "9", "new": "1", "z": "9"}
    )
    assert found.package == culprit
