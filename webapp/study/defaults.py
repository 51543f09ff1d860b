"""The wording that a new study starts with."""

# Added to the consent text, whatever it is, for whoever comes from Prolific.
PROLIFIC_NOTICE = (
    "**Your Prolific id.** We keep your Prolific id, and the ids of this study and your "
    "submission, with your records, so that you can be paid and take part only once. They are left "
    "out of the data that we export for publication. If you erase your records, only a one-way "
    "hash of your id stays, linked to nothing."
)

_TERMS = (
    "**What we keep.** The commands you type, what happens in your games, and your votes, ratings, "
    "ranking and answers. We do not keep your name or your IP address. Please type nothing that "
    "could identify you, since these records may be published.\n\n"
    "**Your choice.** Taking part is voluntary. You can stop at any time and erase your records, "
    "during the study or afterwards with a code that you get at the end."
)
CONSENT = (
    "You will play short games of strategy, but you will not move anything yourself. You type "
    "commands in plain English, such as *build three archers*, and a computer partner, called an "
    "executor, tries to carry them out. We want to learn which executors listen best.\n\n" + _TERMS
)

# As many as fit under the command box without scrolling.
EXAMPLES = (
    "send all peasants to mine",
    "build peasants",
    "build a barrack",
    "train 3 spearmen",
    "train swordmen",
    "train cavalry",
    "train archers",
    "scout the map",
    "attack",
    "retreat",
)

QUESTIONS = (
    {
        "id": "strategy_experience",
        "text": "How often do you play real-time strategy games?",
        "kind": "choice",
        "options": ("Never", "Now and then", "Every week"),
    },
    {
        "id": "enjoyment",
        "text": "How much did you enjoy commanding in words?",
        "kind": "scale",
    },
    {
        "id": "comments",
        "text": "Was anything confusing, or is there anything else we should know?",
        "kind": "text",
        "required": False,
    },
)

# What a study of BabyAI starts with instead.
BABYAI = {
    "consent": (
        "You will see a small room with a robot and five objects, one of them marked. You describe "
        "it in plain English, such as *pick up a ball that is not red*, and a computer partner, "
        "called an executor, steers the robot. We want to learn which executors listen best.\n\n"
        + _TERMS
    ),
    "executors": ["cerlla", "dqn"],
    "tutorial": False,
    "practice_games": 3,
    "scored_games": 5,
    "examples": ["pick up a key", "pick up a blue object", "pick up a box that is not red"],
    "questions": QUESTIONS[1:],
}
