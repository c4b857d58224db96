"""The search alone, on made-up chains of operators. It needs no TensorFlow."""

import random
import sys
import unittest

from environments import HERE

sys.path.insert(0, str(HERE.parent.parent / "resources/python"))
from tune_search import Bench, Candidate, Search


class Chain(Bench):
    """Every fourth operator starts 16 bits, and the others follow it. A run passes while its errors are under 1."""

    def __init__(self, errors, harms=None, later_errors=None):
        self.names = [f"op{number}" for number in range(len(errors))]
        self.errors = dict(zip(self.names, errors, strict=True))
        self.harms = dict(zip(self.names, harms or errors, strict=True))
        # Of the inputs that are held back.
        self.later_errors = later_errors or {}
        self.unused = 2
        self.trials = []

    def candidates(self):
        harms = {**self.harms, **({} if self.unused == 2 else self.later_errors)}
        return [Candidate(name, 1 if number % 4 else 100, harms[name]) for number, name in enumerate(self.names)]

    def lowered(self, kept):
        lowered, follows = set(), False
        for number, name in enumerate(self.names):
            follows = follows or number % 4 == 0
            lowered.update([name] if follows else [])
            follows = follows and name not in kept
        return frozenset(lowered)

    def holds(self, kept, on_all_inputs=True):
        errors = {**self.errors, **(self.later_errors if on_all_inputs or self.unused < 2 else {})}
        return sum(errors[name] ** 2 for name in self.lowered(kept) - kept) < 1

    def passes(self, kept, on_all_inputs):
        self.trials.append((kept, 0 if on_all_inputs else self.unused))
        return self.holds(kept, on_all_inputs)

    def held_back(self):
        return self.unused

    def use_more_inputs(self):
        self.unused -= 1


def with_faults(count, faults):
    return [faults.get(number, 0.001) for number in range(count)]


class SearchTest(unittest.TestCase):
    def test_a_mode_that_passes_takes_one_trial(self):
        chain = Chain(with_faults(40, {}))
        self.assertEqual((Search(chain, 100).run(frozenset()).kept, len(chain.trials)), (frozenset(), 1))

    def test_measured_faults_are_found_in_few_trials(self):
        chain = Chain(with_faults(600, {41: 5, 302: float("inf"), 599: 2}))
        self.assertEqual(Search(chain, 100).run(frozenset()).kept, {"op41", "op302", "op599"})
        self.assertLessEqual(len(chain.trials), 12)

    def test_a_cheap_operator_takes_the_place_of_the_dear_one_before_it(self):
        chain = Chain(with_faults(80, {10: 5}), harms=with_faults(80, {8: 9, 9: 4, 10: 3, 20: 2, 24: 2}))
        self.assertEqual(Search(chain, 100).run(frozenset()).kept, {"op10"})

    def test_a_fault_that_only_the_held_back_inputs_show_is_found(self):
        chain = Chain(with_faults(80, {10: 5}), later_errors={"op55": 3})
        self.assertEqual((Search(chain, 100).run(frozenset()).kept, chain.unused), ({"op10", "op55"}, 1))

    def test_a_limit_that_only_all_inputs_can_meet_is_no_failure(self):
        chain = Chain(with_faults(40, {10: 5}))
        chain.holds = lambda kept, on_all_inputs: on_all_inputs and Chain.holds(chain, kept)
        self.assertEqual(Search(chain, 100).run(frozenset()).kept, {"op10"})

    def test_it_says_when_nothing_passes(self):
        chain = Chain(with_faults(40, {}))
        chain.holds = lambda *_: False
        outcome = Search(chain, 100).run(frozenset())
        self.assertEqual((outcome.kept, outcome.reached_limit), (None, False))

    def test_any_result_passes_and_is_minimal_or_limited(self):
        seen = set()
        for seed in range(300):
            draw = random.Random(seed)
            errors = [draw.lognormvariate(-3, draw.choice([0.5, 1.5])) for _ in range(draw.randint(1, 90))]
            # Estimates that are right, rough, or of no use.
            noise = draw.choice([0, 1, 9])
            harms = [error * draw.lognormvariate(0, noise) for error in errors]
            chain = Chain(errors, harms, {f"op{draw.randrange(len(errors))}": draw.choice([0, 2])})
            limit = draw.choice([1, 3, 8, 20, 1000])
            outcome = Search(chain, limit).run(frozenset())
            with self.subTest(seed=seed):
                self.assertLessEqual(len(chain.trials), limit)
                self.assertEqual(len(set(chain.trials)), len(chain.trials))
                self.assertTrue(outcome.reached_limit if outcome.kept is None else chain.holds(outcome.kept))
                if not outcome.reached_limit:
                    self.assertFalse([name for name in outcome.kept if chain.holds(outcome.kept - {name})])
            seen.add((outcome.kept is None, outcome.reached_limit))
        self.assertEqual(seen, {(False, False), (False, True), (True, True)})
