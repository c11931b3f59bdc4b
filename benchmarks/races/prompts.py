"""Write which prompts get which examples right with google/flan-t5-small, a line for each prompt.

The examples and their labels are made by rule. The answer is the likelier of a prompt's two words.
This needs torch and transformers, which are no dependencies of the project, and about ten minutes.
It downloads that model from Hugging Face. The benchmarks only read the files that it wrote.

Usage: python benchmarks/races/prompts.py
"""

# ruff: noqa: SIM905

import itertools
import random
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

MODEL, N_EXAMPLES = "google/flan-t5-small", 240

_THINGS = "film meal room book service phone concert hotel ending coffee".split()
_PRAISE = "superb,decent,charming,worth the money,solid,a gem,flawless,painless,memorable".split(
    ","
)
_BLAME = "awful,dull,overpriced,a mess,forgettable,slow,so-so,a chore,predictable".split(",")
# Each says the opposite of its first word.
_TURNS = ["The {} was not {}.", "I wish the {} had been {}.", "I expected the {} to be {}. No."]
_ANIMALS = "dog otter crane seal mole bat wasp trout heron ferret newt yak moth ram swift".split()
_OBJECTS = (
    "hammer kettle tractor kite drone sofa anchor robot doll canoe rake fern oak rock".split()
)
_SCENES = [
    "We saw a {} by the lake.",
    "The {} was in the barn.",
    "My aunt has a {}.",
    "A {} moved in the dark.",
    "She drew a small {}.",
    "The {} weighs very little.",
    "He bought an old {}.",
    "There is a {} outside.",
    "The {} needs water.",
    "Nobody likes that {}.",
]


def review(rng: random.Random) -> tuple[str, bool]:
    is_good, kind = rng.random() < 0.5, rng.random()
    same, other = map(rng.choice, (_PRAISE, _BLAME) if is_good else (_BLAME, _PRAISE))
    thing = rng.choice(_THINGS)
    if kind < 0.35:
        return f"The {thing} was {same}.", is_good
    if kind < 0.65:
        return f"The {thing} was {same}, if a bit {other}.", is_good
    return rng.choice(_TURNS).format(thing, other), is_good


def scene(rng: random.Random) -> tuple[str, bool]:
    is_animal = rng.random() < 0.5
    return rng.choice(_SCENES).format(rng.choice(_ANIMALS if is_animal else _OBJECTS)), is_animal


_TEMPLATES = [
    "{text} {yes} or {no}?",
    "{no} or {yes}: {text}",
    "{text} Is this {yes} or {no}?",
    "Classify as {no} or {yes}. {text}",
    "Text: {text} Options: {yes}, {no}",
    "{text} In one word, this is",
    "Choose {yes} or {no}. {text}",
    "{text} Label ({no}/{yes}):",
]
TASKS: dict[str, tuple[Callable[[random.Random], tuple[str, bool]], list[tuple[str, str]]]] = {
    "reviews": (review, [("positive", "negative"), ("good", "bad"), ("happy", "sad")]),
    "animals": (scene, [("animal", "object"), ("animal", "thing"), ("creature", "item")]),
}


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = T5ForConditionalGeneration.from_pretrained(MODEL).eval()
    for name, (example, words) in TASKS.items():
        rng = random.Random(name)
        examples: dict[str, bool] = {}
        while len(examples) < N_EXAMPLES:
            examples.update([example(rng)])
        texts, lines = sorted(examples, key=len), []
        for template, (yes, no) in itertools.product(_TEMPLATES, words):
            answers, said = [tokenizer(word).input_ids[0] for word in (yes, no)], []
            for start in range(0, N_EXAMPLES, 60):
                batch = [template.format(text=t, yes=yes, no=no) for t in texts[start : start + 60]]
                inputs = tokenizer(batch, return_tensors="pt", padding=True)
                first = torch.full((len(batch), 1), model.config.decoder_start_token_id)
                with torch.inference_mode():
                    logits = model(**inputs, decoder_input_ids=first).logits[:, 0, answers]
                said += (logits[:, 0] > logits[:, 1]).tolist()
            right = (each == examples[text] for each, text in zip(said, texts, strict=True))
            lines.append("".join(str(int(each)) for each in right))
            print(name, lines[-1].count("1") / N_EXAMPLES, template, yes, flush=True)
        Path(__file__).with_name(f"{name}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
