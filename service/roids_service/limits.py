"""Size limits. They lie well above real use, and keep one request from exhausting the memory."""

from dataclasses import dataclass

from roids_service.errors import LimitError


@dataclass(frozen=True)
class Limit:
    code: str
    most: int
    way_out: str

    def check(self, amount: int, what: str) -> None:
        if amount > self.most:
            raise LimitError(
                self.code, f"{what} is {amount:,}, past the limit of {self.most:,}. {self.way_out}"
            )


BODY_BYTES = Limit("body_too_large", 256 * 2**20, "Send less, or send errors as a .npy body.")
MATRIX_CELLS = Limit("matrix_too_large", 30_000_000, "Send fewer rows or columns.")
CASES = Limit("too_many_cases", 10_000_000, "Sample from part of the cases.")
POPULATION = Limit("population_too_large", 1_000_000, "Use a smaller population.")
REPLY_SUBSETS = Limit("reply_too_large", 10_000, "Lower count, and make several calls.")
REPLY_INDICES = Limit("reply_too_large", 10_000_000, "Lower count, and make several calls.")
