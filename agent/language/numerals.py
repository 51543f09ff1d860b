"""Wording tables for the times and amounts of gold that a condition can name."""

from agent.language.meaning import GOLD_AMOUNTS, SECONDS

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_OTHER_TIMES = {
    1: "a (second|sec)",
    2: "a couple [of] (seconds|secs)",
    3: "a few (seconds|secs)",
    30: "half a (minute|min)",
    60: "3*a minute | (1|one) (minute|min) | a min | 1min",
    90: "a minute and a half | one and a half minutes",
    120: "3*(2|two) (minutes|mins|min) | a couple [of] minutes | 2min",
    150: "two and a half minutes",
    180: "3*(3|three) (minutes|mins|min) | a few minutes | 3min",
    240: "(4|four) (minutes|mins|min)",
}
_OTHER_AMOUNTS = {
    1000: "1k | a thousand",
    1200: "twelve hundred",
    1500: "fifteen hundred",
    2000: "2k",
}


def spelt(number: int) -> str:
    """A rule that spells a number below 10,000."""
    if number < 20:
        return _SMALL.split()[number]
    if number < 100:
        tens, units = divmod(number, 10)
        return _TENS.split()[tens - 2] + (f" {spelt(units)}" if units else "")
    size, name = (100, "hundred") if number < 1000 else (1000, "thousand")
    many, rest = divmod(number, size)
    head = "(one|a)" if many == 1 else spelt(many)
    return f"{head} {name}" + (f" [and] {spelt(rest)}" if rest else "")


def numeral_tables() -> dict[str, dict[str, str]]:
    """`seconds_N` with the rule `span`, and `gold_N` with the rule `number`."""
    tables = {}
    for seconds in SECONDS:
        unit = "(6*seconds|2*secs|2*sec)" if seconds > 1 else "(second|sec)"
        span = f"6*{seconds} {unit} | 2*{spelt(seconds)} {unit} | {seconds}(3*s|sec|secs)"
        if seconds in _OTHER_TIMES:
            span += f" | {4 if seconds < 60 else 12}*({_OTHER_TIMES[seconds]})"
        tables[f"seconds_{seconds}"] = {"span": span}
    for gold in GOLD_AMOUNTS:
        number = f"6*{gold} | {spelt(gold)} | {_OTHER_AMOUNTS.get(gold, gold)}"
        if gold <= 1000:  # an amount between two of these is rounded up
            number = f"6*({number}) | 2*{gold - 25} | " + " | ".join(
                str(gold - short) for short in (10, 20, 30, 40)
            )
        tables[f"gold_{gold}"] = {"number": number, "digit": str(gold)}
    return tables
