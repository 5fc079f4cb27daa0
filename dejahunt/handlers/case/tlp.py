"""`tlp`."""

from dejahunt.handlers.blocks import Aside, Strong
from dejahunt.handlers.call import Call
from dejahunt.handlers.case.change import announce, record, unchanged
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.cases.model import Action, Tlp
from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.text import slug
from dejahunt.knowledge.visibility import Reach

_LEVELS = {slug(level): level for level in Tlp} | {"white": Tlp.CLEAR}


def tlp(call: Call) -> Reply:
    level = level_named(call.text) if call.text else None
    case = call.open_case()
    if level in (None, case.tlp):
        return unchanged(call, case, f"{case.id} is {case.tlp.label}.")
    case = record(call, case, Action.TLP, tlp=level)
    stays = Aside("It is seen in this channel only, until it is closed with `share:yes`.")
    more = [stays] if case.reach is Reach.CHANNEL and level is not Tlp.RED else []
    return announce(call, case, (f"marked {case.id} ", Strong(case.tlp.label), "."), more)


def level_named(typed: str) -> Tlp:
    level = _LEVELS.get(slug(typed).removeprefix("tlp-"))
    if level is None:
        raise UserError("usage", f"The TLP levels are {', '.join(Tlp)}. Nothing changed.")
    return level
