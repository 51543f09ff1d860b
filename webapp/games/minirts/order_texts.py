"""The forms of `GivenOrder.describe`, which lies below the catalogues and cannot mark them."""

from webapp.core.texts import N_

ORDER_TEXTS = (
    N_("{who} mines gold"),
    N_("{who} mine gold"),
    N_("{who} attacks {what}"),
    N_("{who} attack {what}"),
    N_("{who} builds {what}"),
    N_("{who} build {what}"),
    N_("{who} trains {what}"),
    N_("{who} train {what}"),
    N_("{who} moves to the {region}"),
    N_("{who} move to the {region}"),
    N_("{who} stops"),
    N_("{who} stop"),
)
