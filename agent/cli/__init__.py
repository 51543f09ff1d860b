"""The research commands. Each is a module with a `command`, which `grounded` loads when used."""

COMMANDS = (
    "babyai",
    "builds",
    "compare",
    "demos",
    "eval",
    "executor",
    "match",
    "obedience",
    "reproduce",
    "run",
    "train",
)
