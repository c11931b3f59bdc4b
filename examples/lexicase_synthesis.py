"""Program synthesis with lexicase selection: the median of three integers.

The session is told passes and failures. It takes no case for wrong then, and favours those that the
best program fails.

Usage: python lexicase_synthesis.py [URL of a ROIDS server]
"""

import operator
import random
import sys
from collections.abc import Callable, Iterable, Sequence

import roids
from roids_client import Client

Inputs = tuple[int, int, int]
Program = list[str]  # Postfix. An operation that lacks arguments does nothing.

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "min": min,
    "max": max,
    "+": operator.add,
    "-": operator.sub,
}
INSTRUCTIONS = ["a", "b", "c", *OPERATIONS]
POPULATION_SIZE = 300
GENERATIONS = 200

draw = random.Random(1)


def random_inputs(count: int) -> list[Inputs]:
    def number() -> int:
        return draw.randint(-100, 100)

    return [(number(), number(), number()) for _ in range(count)]


def error(program: Program, inputs: Inputs) -> int:
    """0 if the program gives the median, and otherwise 1."""
    stack: list[int] = []
    for instruction in program:
        if instruction not in OPERATIONS:
            stack.append(inputs["abc".index(instruction)])
        elif len(stack) >= 2:
            stack[-2:] = [OPERATIONS[instruction](*stack[-2:])]
    return int(stack[-1:] != [sorted(inputs)[1]])


def lexicase(errors: Sequence[Sequence[int]]) -> int:
    """The index of a program that is best on the cases, taken one by one in a random order."""
    candidates = list(range(len(errors)))
    for case in draw.sample(range(len(errors[0])), len(errors[0])):
        candidates = [each for each in candidates if errors[each][case] == 0] or candidates
    return draw.choice(candidates)


def mutated(program: Program) -> Program:
    """Add instructions at random, then delete as many on average."""
    longer = []
    for instruction in program:
        longer.append(instruction)
        if draw.random() < 0.1:
            longer.insert(len(longer) - draw.randrange(2), draw.choice(INSTRUCTIONS))
    return [instruction for instruction in longer if draw.random() >= 1 / 11]


def main() -> None:
    training = random_inputs(200)
    population = [draw.choices(INSTRUCTIONS, k=20) for _ in range(POPULATION_SIZE)]

    def measure(members: Iterable[int], cases: Iterable[int]) -> list[list[int]]:
        return [[error(population[each], training[case]) for case in cases] for each in members]

    create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
    session = create(n_cases=len(training), selection="lexicase", seed=1)
    for generation in range(GENERATIONS):
        cases = session.cases(generation)
        errors = measure(range(POPULATION_SIZE), cases)
        session.tell(generation, errors, measure)
        failures, best = min(zip(map(sum, errors), population, strict=True))
        print(f"generation {generation}: the best fails {failures} of {len(cases)} cases")
        # Passing the subset is no proof, so a candidate must pass all cases too.
        if failures == 0 and not any(error(best, inputs) for inputs in training):
            break
        population = [mutated(population[lexicase(errors)]) for _ in population]

    print("program:", *best)
    print("failures on 1000 new cases:", sum(error(best, each) for each in random_inputs(1000)))


if __name__ == "__main__":
    main()
